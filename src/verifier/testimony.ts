// The edges that the facts of one witness state. This reads them afresh, and shares no code with the server's reading.
import { ensure, Failure } from './failure.js';
import type { Manner, ProofAsset, Transformation } from './format.js';
import { canonical, facet, type Json, object, objects, text } from './json.js';
import { columnOf, covers, type Names, noteOwnTables } from './names.js';
import { type Stated, statedBy, withParse } from './stated.js';

const RENAMING: Transformation = { type: 'DIRECT', subtype: 'IDENTITY', description: 'RENAME', masking: false };

/** The server skips what is malformed: a source of column lineage alone, and otherwise its whole facet. */
function unlessMalformed<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}

function isNamed({ namespace, name, field }: Json): boolean {
  return typeof namespace === 'string' && Boolean(text(name) && text(field));
}

function rootOf(column: string | undefined): string | undefined {
  return column && columnOf(column).split('.')[0];
}

function addTo<K, V>(lists: Map<K, V[]>, key: K, item: V): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

export class Testimony {
  readonly inputs = new Set<number>();
  readonly outputs = new Set<number>();
  /** By output. What a `lineage` facet states replaces the rest. */
  private readonly implicit = new Map<number, Stated[][]>();
  private readonly explicit = new Map<number, Stated[][]>();
  private readonly renames = new Set<string>();
  /** The pairs of datasets that the events' own lineage joins. */
  private readonly named = new Set<string>();
  private readonly byEnds = new Map<string, Stated[]>();
  private hasJobLineage = false;

  constructor(
    payloads: readonly Json[],
    private readonly names: Names,
    /** The payload of the parse of a run's SQL. */
    parse: Json = {},
  ) {
    for (const payload of payloads) {
      if (payload.job) this.readJobEvent(payload);
      else if (payload.eventTime) this.readOutput(object(payload.dataset));
      else if (payload.command === 'edgeDeclare') this.readCommand(payload);
    }
    for (const output of this.outputs) {
      const said = (this.explicit.get(output) ?? this.implicit.get(output) ?? []).flat();
      for (const { source } of said) this.named.add(`${source} ${output}`);
      const parsed = objects(object(parse.answer).outputs).find((one) => names.datasetOf(one) === output);
      const isOutright = this.hasJobLineage || this.explicit.has(output);
      for (const stated of parsed && !isOutright ? withParse(names, said, parsed) : said) {
        addTo(this.byEnds, `${stated.source} ${output}`, stated);
        addTo(this.byEnds, `${stated.source} ${output} ${rootOf(stated.to)}`, stated);
      }
    }
  }

  /** What the facts say of an edge, or nothing if they do not state it. */
  about(from: ProofAsset, to: ProofAsset): Manner | undefined {
    const ends = `${from.dataset} ${to.dataset}`;
    if (from.column === undefined) {
      const isTied = !this.hasJobLineage && !this.explicit.has(to.dataset) && this.inputs.has(from.dataset);
      const isStated = this.named.has(ends) || this.renames.has(ends) || (isTied && this.outputs.has(to.dataset));
      if (to.column !== undefined || !(isStated || this.byEnds.has(ends))) return undefined;
      return { transformations: [], carries: [], parsed: !isStated || undefined };
    }
    const [start, end] = [from.column, to.column];
    const stated: Pick<Stated, 'transformations' | 'carriage' | 'parsed'>[] = (
      this.byEnds.get(`${ends} ${rootOf(end)}`) ?? []
    ).filter(
      (edge) => edge.from && covers(edge.from, start) && (edge.to && end ? covers(edge.to, end) : edge.to === end),
    );
    if (this.renames.has(ends) && end !== undefined && rootOf(start) === rootOf(end)) {
      stated.push({ transformations: [RENAMING], carriage: 'VALUES' });
    }
    if (stated.length === 0) return undefined;
    const distinct = new Set(stated.flatMap(({ transformations }) => transformations.map(canonical)));
    return {
      transformations: [...distinct].sort().map((json) => JSON.parse(json) as Transformation),
      carries: [...new Set(stated.map(({ carriage }) => carriage))].sort(),
      parsed: stated.some(({ parsed }) => parsed) || undefined,
    };
  }

  private readJobEvent(event: Json): void {
    noteOwnTables(event);
    for (const input of objects(event.inputs)) this.inputs.add(this.names.datasetOf(input));
    for (const output of objects(event.outputs)) this.readOutput(output);
    const entries = unlessMalformed(() =>
      objects(facet(event.job, 'lineage').entries).map((entry) => ({ entry, stated: this.explicitIn(entry) })),
    );
    this.hasJobLineage ||= entries.length > 0;
    for (const { entry, stated } of entries) {
      if (entry.type !== 'JOB') this.note(this.explicit, entry, stated);
      else for (const { source } of stated) this.inputs.add(source);
    }
  }

  private readOutput(dataset: Json): void {
    const [columns, lineage] = [facet(dataset, 'columnLineage'), object(dataset.facets).lineage];
    const byColumn = (): Stated[] => [
      ...Object.entries(object(columns.fields)).flatMap(([to, field]) => {
        const { inputFields, transformationType } = object(field);
        return objects(inputFields)
          .filter(isNamed)
          .map((input) => statedBy(this.names, input, to, text(transformationType)?.toUpperCase() === 'MASKED'));
      }),
      ...objects(columns.dataset)
        .filter(isNamed)
        .map((input) => statedBy(this.names, input)),
    ];
    this.note(this.implicit, dataset, unlessMalformed(byColumn));
    if (lineage === facet(dataset, 'lineage')) {
      for (const stated of unlessMalformed(() => [this.explicitIn(object(lineage))])) {
        this.note(this.explicit, dataset, stated);
      }
    }
    const { lifecycleStateChange, previousIdentifier } = facet(dataset, 'lifecycleStateChange');
    if (text(lifecycleStateChange)?.toUpperCase() === 'RENAME') {
      this.renames.add(`${this.names.datasetOf(previousIdentifier)} ${this.names.datasetOf(dataset)}`);
    }
  }

  private readCommand({ edges, transformations }: Json): void {
    for (const [from, to] of objects(edges).map((edge) => [object(edge.from), object(edge.to)] as const)) {
      this.note(this.implicit, to, [
        statedBy(this.names, { ...from, field: from.column, transformations }, text(to.column)),
      ]);
    }
  }

  private explicitIn(entry: Json): Stated[] {
    const inputsOf = (holder: unknown, to?: string): Stated[] => {
      const inputs = object(holder).inputs ?? [];
      ensure(Array.isArray(inputs), 'inputs is no list');
      return objects(inputs).flatMap((input) => (input.type === 'JOB' ? [] : statedBy(this.names, input, to)));
    };
    return [...inputsOf(entry), ...Object.entries(object(entry.fields)).flatMap(([to, field]) => inputsOf(field, to))];
  }

  private note(kind: Map<number, Stated[][]>, output: Json, stated: Stated[]): void {
    this.outputs.add(this.names.datasetOf(output));
    addTo(kind, this.names.datasetOf(output), stated);
  }
}
