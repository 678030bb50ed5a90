// Corrects a producer's lineage of one output by the parse of its SQL. `verifier/stated.ts` states the same rules.
import { getOrAdd, indexBy, unique, uniqueBy } from '../../base/collections.js';
import {
  CARRIES,
  carriesOf,
  type Name,
  type PackedLineage,
  type StatedEdge,
  type StatedLineage,
} from '../../model/facts/reports.js';
import type { ParsedInput, ParsedOutput } from '../../model/facts/sql.js';
import { edgesOf } from '../../model/facts/stated-lineage.js';
import type { KeyedName } from '../../model/identity/naming.js';
import type { Disagreement } from '../../model/runs/remarks.js';
import { fold, rootOf } from '../../model/schemas/spellings.js';
import { Coverage, type Parse, placesGaps } from './coverage.js';

/** A source. `dataset` is the same for all names of one dataset. */
export type Source = KeyedName & { dataset: string };

export interface ReconcileInput {
  output: Name;
  /** The folded names of the output's columns at the run's time, if a schema is known. */
  schema: ReadonlySet<string> | undefined;
  stated: readonly PackedLineage[];
  parse: Parse | undefined;
  parsed: ParsedOutput | undefined;
  /** Set while the parse is pending. `parse` is then an earlier one, if there is any. */
  mayBeCte: ((name: string) => boolean) | undefined;
  /** The inputs and outputs that the run lists. */
  inputs: readonly Source[];
  outputs: readonly Source[];
  statedSource: (name: Name) => Source;
  parsedSource: (name: Name) => Source;
}

type SourcedEdge = Omit<StatedEdge, 'source'> & { source: Source };

const endsOf = ({ source, from, to }: SourcedEdge): string =>
  JSON.stringify([source.dataset, fold(from), to && fold(to)]);
const rootsOf = (edge: SourcedEdge): string =>
  endsOf({ ...edge, from: rootOf(edge.from), to: edge.to && rootOf(edge.to) });
const lastPartOf = (name: string): string => fold(name.slice(name.lastIndexOf('.') + 1));
const isWithin = (columns: ReadonlySet<string>, column: string): boolean =>
  columns.has(fold(column)) || columns.has(rootOf(column));

class Reconciler {
  readonly disagreements: Disagreement[] = [];
  private readonly reads: Source[];
  private readonly coverage: Coverage;
  private readonly written: Set<string>;
  private readonly found = new Map<string, SourcedEdge>();
  private readonly foundRoots: Set<string>;

  constructor(private readonly input: ReconcileInput) {
    const { parse, parsed, parsedSource } = input;
    this.reads = parsed?.reads.map(parsedSource) ?? [];
    this.coverage = new Coverage(parse, parsed, (name) => parsedSource(name).dataset);
    this.written = new Set(parsed?.columns.flatMap(({ name }) => [fold(name), rootOf(name)]));
    const edges = [
      ...(parsed?.columns.flatMap(({ name, inputs }) => inputs.map((input) => this.edgeOf(input, name))) ?? []),
      ...(parsed?.dataset.map((input) => this.edgeOf(input, null)) ?? []),
    ];
    for (const edge of edges) {
      const known = getOrAdd(this.found, endsOf(edge), () => edge);
      if (known === edge) continue;
      known.transformations = [...known.transformations, ...edge.transformations];
      known.carries |= edge.carries;
    }
    this.foundRoots = new Set(edges.map(rootsOf));
  }

  statement(): StatedLineage {
    const { stated, statedSource, parse, parsed } = this.input;
    const reported = stated.flatMap((one) => edgesOf(one, (index) => statedSource(one.sources[index] as Name)));
    const kept = reported.filter((edge) => this.stands(edge));
    // A producer may list a column as a key of a join, and miss that it is selected too.
    const isSuperseded = (edge: SourcedEdge): boolean =>
      placesGaps(parse) && edge.carries === CARRIES.indirect && this.found.get(endsOf(edge))?.carries !== edge.carries;
    const known = new Set(kept.filter((edge) => !isSuperseded(edge)).map(endsOf));
    const edges = [
      ...kept.map((edge) => this.typed(edge)),
      ...[...this.found].flatMap(([ends, edge]) => (known.has(ends) ? [] : [edge])),
    ];
    const sources = uniqueBy([...edges.map(({ source }) => source), ...this.reads], ({ key }) => key);
    const indexes = new Map(sources.map(({ key }, index) => [key, index]));
    const named = new Set(kept.map(({ source }) => source.dataset));
    const read = indexBy(this.reads, ({ dataset }) => dataset);
    const traced = kept.flatMap(({ to, carries }) => (to === null || carries === CARRIES.indirect ? [] : to));
    const covered = sources.map(({ key, namespace, name, dataset }) => ({
      namespace,
      name,
      key,
      ...(read.has(dataset)
        ? this.coverage.of(dataset, named.has(dataset) ? traced : undefined)
        : this.coverage.ofUnread()),
      parsed: (read.has(dataset) && !named.has(dataset)) || undefined,
    }));
    return {
      sources: covered,
      edges: edges.map((edge) => ({ ...edge, source: indexes.get(edge.source.key) as number })),
      targets: unique([
        ...stated.flatMap(({ targets }) => targets).filter((target) => !this.isMissing(target)),
        ...(parsed?.columns.map(({ name }) => name) ?? []),
        ...covered.flatMap(({ gap }) => gap?.columns ?? []),
      ]),
      coversDatasets: false,
      coversColumns: parsed !== undefined || stated.some(({ coversColumns }) => coversColumns),
      reconciled: true,
      unrelated: this.unrelated(named),
    };
  }

  private unrelated(named: ReadonlySet<string>): string[] | undefined {
    const { inputs, outputs, parsedSource } = this.input;
    const listed = new Set([...inputs, ...outputs].map(({ dataset }) => dataset));
    const others = new Set(this.coverage.readForOthers((name) => listed.has(parsedSource(name).dataset)));
    const keys = inputs.filter(({ dataset }) => others.has(dataset) && !named.has(dataset)).map(({ key }) => key);
    return keys.length > 0 ? keys : undefined;
  }

  private edgeOf({ field, transformations, ...name }: ParsedInput, to: string | null): SourcedEdge {
    const source = this.input.parsedSource(name);
    const partial = this.coverage.isPartial(source.dataset, to) || undefined;
    return { source, from: field, to, transformations, carries: carriesOf(transformations), parsed: true, partial };
  }

  private note(kind: Disagreement['kind'], { source: { namespace, name }, from, to }: SourcedEdge): void {
    const { output } = this.input;
    this.disagreements.push({ kind, from: { namespace, name, column: from }, to: { ...output, column: to } });
  }

  private isCte(source: Source): boolean {
    const { parse, mayBeCte, inputs } = this.input;
    const answer = parse?.answer;
    if (this.reads.some(({ dataset }) => dataset === source.dataset)) return false;
    if (mayBeCte?.(lastPartOf(source.name)) && !inputs.some(({ key }) => key === source.key)) return true;
    // A table that the parse could not place may well be named like a CTE.
    const isPlain = !source.name.includes('.') || !answer?.gaps.some(({ kind }) => kind === 'UNKNOWN_TABLE');
    return isPlain && this.input.parsed !== undefined && Boolean(answer?.ctes.includes(lastPartOf(source.name)));
  }

  private isMissing(target: string): boolean {
    const { schema, parsed, mayBeCte } = this.input;
    if (isWithin(this.written, target) || (schema && isWithin(schema, target))) return false;
    return mayBeCte ? schema !== undefined : Boolean(parsed?.allColumns);
  }

  private stands(edge: SourcedEdge): boolean {
    if (this.isCte(edge.source)) this.note('NAMES_CTE', edge);
    else if (edge.to !== null && this.isMissing(edge.to)) this.note('NO_SUCH_TARGET', edge);
    else return true;
    return false;
  }

  private typed(edge: SourcedEdge): SourcedEdge {
    const found = this.found.get(endsOf(edge));
    if (!found) {
      if (this.isContradicted(edge)) this.note('NOT_IN_SQL', edge);
      return edge;
    }
    if (edge.transformations.length > 0 || edge.carries !== CARRIES.values) {
      if ((edge.carries & found.carries) === 0 && !found.partial) this.note('OTHER_TRANSFORMATION', edge);
      return edge;
    }
    // The part that the parse could not follow may carry the values after all.
    if (found.partial && (found.carries & CARRIES.values) === 0) return edge;
    return { ...edge, transformations: found.transformations, carries: found.carries, parsed: true };
  }

  private isContradicted(edge: SourcedEdge): boolean {
    const { parse, parsed } = this.input;
    if (!parsed?.allColumns || edge.to === null || this.coverage.isPartial(edge.source.dataset, edge.to)) return false;
    if (parse?.answer.gaps.some(({ kind }) => kind === 'UNKNOWN_TABLE') || this.foundRoots.has(rootsOf(edge))) {
      return false;
    }
    // Spark lists the keys of a join or filter under every column.
    return edge.carries !== CARRIES.indirect || !this.foundRoots.has(rootsOf({ ...edge, to: null }));
  }
}

export function reconcile(input: ReconcileInput): { statement: StatedLineage; disagreements: Disagreement[] } {
  const reconciler = new Reconciler(input);
  const statement = reconciler.statement();
  return { statement, disagreements: uniqueBy(reconciler.disagreements, (item) => JSON.stringify(item)) };
}
