// Finds where a job's lineage does not rule out that values arrive in a dataset. Each place gets a MAY_FEED edge.
import { getOrAdd, groupBy, unique } from '../../base/collections.js';
import { FOREVER, livePeriods, type Micros, mergePeriods, overlap, type Period, without } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import type { ColumnIndex } from '../../model/graph/outline.js';
import {
  anyColumnKey,
  type ColumnState,
  type DatasetView,
  type DoubtKind,
  datasetKeyOf,
} from '../../model/graph/state.js';
import type { Assertion } from './claimed.js';
import { type EdgeAttributes, type EdgePiece, pieceOf } from './pieces.js';

/** What one scope asserts of a dataset's origins. */
export interface Lineage {
  view: DatasetView;
  target: ColumnIndex;
  /** Each assertion, with the column edges that it gives. */
  feeding: ReadonlyMap<Assertion, readonly EdgePiece[]>;
  /** By source dataset, the periods in which a dataset edge holds. */
  held: ReadonlyMap<string, Period[]>;
  /** Gives the key of the dataset that a name belongs to. */
  datasetOf: (name: string) => string;
}

/** One statement of column lineage. */
interface ColumnLineage {
  assertion: Assertion;
  edges: readonly EdgePiece[];
  /** The source datasets that the statement accounts for. */
  sources: string[];
  /** The sources from which nothing can flow but what the statement's edges say. */
  followed: string[];
  /** By column, the edges into it or its fields. A constant column has the assertion instead. */
  origins: Map<string, readonly (EdgePiece | Assertion)[]>;
}

/** A doubt is blind if it is about the whole output. */
function linkOf(doubt: DoubtKind, blind?: true): EdgeAttributes {
  return { type: 'MAY_FEED', carries: CARRIES.values, transformations: [], blind, doubt };
}

function isIndirect(origin: EdgePiece | Assertion): boolean {
  return 'carries' in origin && origin.carries === CARRIES.indirect;
}

function whileListed({ shapes: [first], life }: ColumnState, from: Micros): Period[] {
  const periods = livePeriods(life).filter(({ until }) => until > from);
  return first ? periods.map((period) => overlap(period, { since: first.at, until: FOREVER })) : [];
}

export class Doubts {
  private readonly statements: ColumnLineage[];
  private readonly bySource = new Map<string, ColumnLineage[]>();
  private readonly accounted = new Map<string, Period[]>();

  constructor(private readonly lineage: Lineage) {
    this.statements = [...lineage.feeding]
      .filter(([{ edges, account }]) => account || edges.length > 0)
      .map(([assertion, edges]) => this.columnLineageOf(assertion, edges));
    for (const statement of this.statements) {
      for (const source of statement.sources) getOrAdd(this.bySource, source, () => []).push(statement);
    }
  }

  all(): EdgePiece[] {
    const ofRuns = this.statements.filter(({ assertion }) => assertion.account);
    const blind = [...this.lineage.feeding.keys()].flatMap((assertion) => this.blindInputs(assertion));
    const partial = ofRuns.flatMap((one) => [
      ...this.gaps(one),
      ...this.columnsLeftOut(one),
      ...this.indirectInputs(one),
    ]);
    return [...blind, ...partial];
  }

  private columnLineageOf(assertion: Assertion, edges: readonly EdgePiece[]): ColumnLineage {
    const { target, datasetOf } = this.lineage;
    const origins: ColumnLineage['origins'] = groupBy(edges, ({ to }) => to);
    for (const constant of assertion.account?.constants.flatMap(target.find) ?? []) {
      for (const { key } of [constant, ...target.fieldsOf(constant)]) origins.set(key, [assertion]);
    }
    for (const struct of target.outline.columns.filter(({ key }) => !origins.has(key))) {
      const ofFields = target.fieldsOf(struct).flatMap(({ key }) => origins.get(key) ?? []);
      origins.set(struct.key, ofFields);
    }
    // Dependencies of the whole output say nothing of where any column comes from.
    const tracesColumns = assertion.edges.some(({ to }) => to !== null);
    const named = tracesColumns ? assertion.edges.filter(({ partial }) => !partial).map(({ source }) => source) : [];
    const followed = assertion.account?.followed.map(datasetOf) ?? [];
    return { assertion, edges, origins, followed, sources: unique([...unique(named).map(datasetOf), ...followed]) };
  }

  /** Past an input that no column lineage accounts for, any of its columns may be anywhere in the output. */
  private blindInputs(assertion: Assertion): EdgePiece[] {
    const { view, datasetOf } = this.lineage;
    return assertion.sources.flatMap(({ key, gap }) => {
      const source = datasetOf(key);
      const ends = { from: anyColumnKey(source), to: view.dataset.key };
      if (gap) return pieceOf(assertion, linkOf('SQL_GAP', true), ends, assertion);
      const traced = this.remembered(source, () => this.bySource.get(source)?.map((one) => one.assertion) ?? []);
      return without<Period>([assertion], traced).map((period) =>
        pieceOf(assertion, linkOf('BLIND_EDGE', true), ends, period),
      );
    });
  }

  /** Where SQL could not be followed, values may flow whatever other statements say of the same columns. */
  private gaps({ assertion }: ColumnLineage): EdgePiece[] {
    const { view, target, held, datasetOf } = this.lineage;
    return (assertion.account?.gaps ?? []).flatMap(({ source, columns }) => {
      const [from, link] = [anyColumnKey(datasetOf(source)), linkOf('SQL_GAP', columns ? undefined : true)];
      const reached = columns?.flatMap(target.find).flatMap((column) => [column, ...target.fieldsOf(column)]);
      return (held.get(datasetOf(source)) ?? []).flatMap((period) =>
        (reached ?? [{ key: view.dataset.key, since: assertion.since }]).map(({ key: to, since }) =>
          pieceOf(assertion, link, { from, to }, overlap(overlap(period, assertion), { since, until: FOREVER })),
        ),
      );
    });
  }

  /** A column that the schema lists and the lineage leaves out may come from any column of the inputs. */
  private columnsLeftOut({ assertion, sources, followed, origins }: ColumnLineage): EdgePiece[] {
    const isThroughout = ({ since, until }: Period): boolean => since <= assertion.since && assertion.until <= until;
    const open = sources.filter((source) => !followed.includes(source));
    const columns = this.lineage.view.columns.filter(
      ({ key }) => open.length > 0 && !origins.get(key)?.some(isThroughout),
    );
    return columns.flatMap((column) =>
      open.flatMap((source) => {
        const stated = (this.lineage.held.get(source) ?? []).map((period) => overlap(period, assertion));
        const listed = whileListed(column, assertion.since).flatMap((period) =>
          stated.map((other) => overlap(period, other)),
        );
        const ends = { from: anyColumnKey(source), to: column.key };
        return without(listed, this.accountedFor(source, column.key, 'any')).map((period) =>
          pieceOf(assertion, linkOf('NO_LINEAGE'), ends, period),
        );
      }),
    );
  }

  /** A column gets its values from somewhere. If all its inputs are indirect, the values may come from any of them. */
  private indirectInputs({ assertion, edges, origins }: ColumnLineage): EdgePiece[] {
    const isFedThroughout = ({ to, since, until }: EdgePiece): boolean =>
      Boolean(origins.get(to)?.some((one) => !isIndirect(one) && one.since <= since && until <= one.until));
    return edges
      .filter((edge) => isIndirect(edge) && !isFedThroughout(edge))
      .flatMap((edge) => {
        const own = origins.get(edge.to)?.filter((one) => !isIndirect(one)) ?? [];
        return without([edge], [...own, ...this.accountedFor(datasetKeyOf(edge.from), edge.to, 'direct')]);
      })
      .map((edge) => pieceOf(assertion, linkOf('INDIRECT_ONLY'), edge, edge));
  }

  /** The periods in which some statement that accounts for a source says where a column comes from. */
  private accountedFor(source: string, column: string, by: 'any' | 'direct'): Period[] {
    return this.remembered(`${source} ${by} ${column}`, () =>
      (this.bySource.get(source) ?? []).flatMap(({ assertion, followed, origins }) => {
        if (followed.includes(source)) return [assertion];
        return origins.get(column)?.filter((one) => by === 'any' || !isIndirect(one)) ?? [];
      }),
    );
  }

  /** Caches merged periods. A job may have thousands of statements, and each would otherwise search all the others. */
  private remembered(key: string, periods: () => Period[]): Period[] {
    return getOrAdd(this.accounted, key, () =>
      mergePeriods(
        periods().map(({ since, until }) => ({ since, until })),
        () => '',
      ),
    );
  }
}
