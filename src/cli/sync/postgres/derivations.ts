// How values get from one column to another inside the database. It is read anew for each plan, since the server may
// not have been told of a view, a generated column or a partition yet.
import type { Catalog } from '../../../../ingestors/connectors/database/catalog.js';
import { mentions, wordsIn } from '../../../../ingestors/sql/syntax/mentions.js';
import { calledBy, lastPartOf } from '../../../../ingestors/formats/jobs/scripts.js';
import { analyse } from '../../../../ingestors/sql/analyse.js';
import { groupBy, unique } from '../../../base/collections.js';
import { once } from '../../../base/loader.js';
import type { SqlRoutine } from '../../../model/facts/sql.js';

const NAMESPACE = 'postgres://sync';
/** Dynamic SQL, or a language that is not SQL. */
export const IS_OPAQUE = /\bexecute\b|^ LANGUAGE (?!sql$|plpgsql$)/im;
const RESULT = 'headwater.sync.result';

export interface Edge {
  table: string;
  /** Absent for any column of the table. */
  from?: string;
  /** Absent for every column of the target. */
  to?: string;
  isMasked?: boolean;
}

export interface Followed {
  edges: Edge[];
  /** Part of the SQL, or of a routine that it calls, could not be followed. */
  hasGaps: boolean;
}

/** Some columns of a table or view, and the tables that they are made from. */
export interface Derivation {
  target: string;
  inputs: string[];
  /** It parses SQL, so it is called only once an input has a tag. */
  edges(): Edge[];
}

export class Derivations {
  readonly columns: Map<string, string[]>;
  private readonly routines: Map<string, SqlRoutine[]>;

  /** `masks` are the functions that the policy says mask. */
  constructor(
    private readonly catalog: Catalog,
    private readonly masks: string[],
  ) {
    const datasets = catalog.scopes.flatMap((scope) => scope.datasets);
    this.columns = new Map(datasets.map(({ name, fields = [] }) => [name, fields.map((field) => field.name)]));
    const routines = catalog.routines.flatMap(({ name, definition }) => (definition ? { name, definition } : []));
    this.routines = groupBy(routines, ({ name }) => lastPartOf(name));
  }

  /** `materialized` are the names of such views, and `trusted` those of functions that give out nothing tagged. */
  all(materialized: ReadonlySet<string>, trusted: readonly string[]): Derivation[] {
    const { views, computed, inheritances } = this.catalog;
    const copying = (table: string, target: string, columns: string[]): Derivation => ({
      target,
      inputs: [table],
      edges: () => columns.map((name) => ({ table, from: name, to: name })),
    });
    return [
      ...views.map(({ name, sql, inputs }) => {
        // A plain view calls a function with its reader's rights. This one holds what it got with its owner's.
        const mayHoldAnything = materialized.has(name) && this.callsOpaque(sql, trusted);
        const others = mayHoldAnything ? [...this.columns.keys()].filter((table) => table !== name) : [];
        return mayHoldAnything
          ? { target: name, inputs: others, edges: () => others.map((table) => ({ table })) }
          : this.ofQuery(name, sql, inputs);
      }),
      ...computed.map(({ table, name, sql, spelled }) =>
        this.ofQuery(table, `SELECT ${sql} AS ${name} FROM ${spelled}`, [table]),
      ),
      // A parent shows its children's rows, and each child holds some of the rows that the parent is known by.
      ...inheritances.flatMap(({ child, parent, columns }) => [
        copying(child, parent, columns),
        copying(parent, child, columns),
      ]),
    ];
  }

  /** The definitions of the routines of one name, and of all that they call. */
  definitionsOf(routine: string): string[] {
    return calledBy(`"${lastPartOf(routine)}"(`, this.routines).map(({ definition }) => definition);
  }

  /** The tables that some definitions may name. */
  tablesIn(definitions: readonly string[]): string[] {
    const words = wordsIn(definitions.join(' '));
    return definitions.length > 0 ? [...this.columns.keys()].filter((name) => mentions(words, lastPartOf(name))) : [];
  }

  /** Where the values that a query returns come from. */
  follow(sql: string, inputs: readonly string[]): Followed {
    const { masks, columns, catalog } = this;
    const tables = inputs.map((name) => ({
      namespace: NAMESPACE,
      name,
      columns: columns.get(name)?.map((column) => ({ name: column })),
    }));
    const { outputs, gaps } = analyse({
      sql,
      dialect: 'postgres',
      defaults: { database: catalog.database },
      tables: [...tables, { namespace: NAMESPACE, name: RESULT, written: true }],
      routines: calledBy(sql, this.routines),
      masks,
    });
    const [output] = outputs;
    if (!output) return { edges: inputs.map((table) => ({ table })), hasGaps: true };
    const followed = output.columns.flatMap(({ name: to, inputs: sources }) =>
      sources.flatMap(({ name: table, field, transformations }): Edge[] => {
        const direct = transformations.filter(({ type }) => type === 'DIRECT');
        return direct.length > 0 ? [{ table, from: field, to, isMasked: direct.every(({ masking }) => masking) }] : [];
      }),
    );
    const blind = output.blind.flatMap(
      ({ name: table, columns: reached }) => reached?.map((to) => ({ table, to })) ?? { table },
    );
    return { edges: [...followed, ...blind], hasGaps: gaps.length > 0 };
  }

  private callsOpaque(sql: string, trusted: readonly string[]): boolean {
    const isTrusted = (name: string): boolean => trusted.some((one) => name.endsWith(`.${one.replace(/\(.*/s, '')}`));
    return calledBy(sql, this.routines).some(({ name, definition }) => IS_OPAQUE.test(definition) && !isTrusted(name));
  }

  private ofQuery(target: string, sql: string, named: readonly string[]): Derivation {
    const called = calledBy(sql, this.routines).map(({ definition }) => definition);
    const inputs = unique([...named, ...this.tablesIn(called)]);
    const edges = (): Edge[] => {
      const followed = this.follow(sql, inputs);
      // A routine that could not be followed may return anything that it names.
      return followed.hasGaps && called.length > 0 ? inputs.map((table) => ({ table })) : followed.edges;
    };
    return { target, inputs, edges: once(edges) };
  }
}
