// The tags of a database's columns: those that the server has, and those that follow from them inside the database.
import { getOrAdd, groupBy } from '../../../base/collections.js';
import type { Place, TaggedTable } from '../tables.js';
import type { Derivation, Derivations, Edge } from './derivations.js';

/** For each tag, the server's name of a table that has it, on which a finding can be filed. */
export type Tags = Map<string, string>;

export interface SpreadRules {
  /** The tag that one becomes past a mask. */
  maskedAs(tag: string): string | undefined;
  /** Whether a steward has blocked the tag there, or ruled it out. */
  isStopped(place: Place, tag: string): boolean;
}

function tagsOn({ name, whole, throughout, columns }: TaggedTable, column: string): [tag: string, table: string][] {
  const isMeant = (path: string): boolean => `${path}.`.toLowerCase().startsWith(`${column}.`.toLowerCase());
  const own = [...columns.values()].filter(({ paths }) => [...paths].some(isMeant)).flatMap(({ tags }) => [...tags]);
  const unlisted = throughout && !throughout.known.has(column.toLowerCase()) ? throughout.tags : [];
  return [...whole, ...unlisted, ...own].map((tag) => [tag, name]);
}

export class TaggedColumns {
  /** The columns that have a tag which the server does not know of. */
  readonly derived: Place[] = [];
  private readonly byTable = new Map<string, Map<string, Tags>>();

  /** The server may know a table with or without its database's name. */
  constructor(
    private readonly columns: Derivations['columns'],
    database: string,
    tables: readonly TaggedTable[],
  ) {
    const byName = groupBy(tables, ({ name }) => name.toLowerCase());
    for (const [table, names] of columns) {
      const known = [table, table.slice(database.length + 1)].flatMap((name) => byName.get(name.toLowerCase()) ?? []);
      if (known.length === 0) continue;
      const tagsOf = (column: string): Tags => new Map(known.flatMap((one) => tagsOn(one, column)));
      this.byTable.set(table, new Map(names.map((column) => [column, tagsOf(column)])));
    }
  }

  get isEmpty(): boolean {
    return this.byTable.size === 0;
  }

  of(table: string): ReadonlyMap<string, Tags> {
    return this.byTable.get(table) ?? new Map();
  }

  /** The tags that cross an edge. */
  across(
    { table, from, isMasked }: Edge,
    { maskedAs }: Pick<SpreadRules, 'maskedAs'>,
  ): [tag: string, origin: string][] {
    // The parser names a nested field by its path.
    const isSource = (column: string): boolean => from === undefined || `${from}.`.startsWith(`${column}.`);
    const tags = [...this.of(table)].flatMap(([column, own]) => (isSource(column) ? [...own] : []));
    return tags.flatMap(([tag, origin]): [string, string][] => {
      const arriving = isMasked ? maskedAs(tag) : tag;
      return arriving === undefined ? [] : [[arriving, origin]];
    });
  }

  /** Carries the tags along the derivations until no column gains one. */
  spread(derivations: readonly Derivation[], rules: SpreadRules): this {
    const uses = derivations.flatMap((derivation) => derivation.inputs.map((input) => ({ input, derivation })));
    const byInput = groupBy(uses, ({ input }) => input);
    const changed = [...this.byTable.keys()];
    for (const table of changed) {
      for (const { derivation } of byInput.get(table) ?? []) {
        const gains = derivation.edges().filter((edge) => this.carry(edge, derivation.target, rules));
        if (gains.length > 0) changed.push(derivation.target);
      }
    }
    return this;
  }

  /** Returns whether the target gained a tag. */
  private carry(edge: Edge, table: string, rules: SpreadRules): boolean {
    const [all, before] = [this.columns.get(table) ?? [], this.derived.length];
    // A nested field counts for its column. If the parser named a column otherwise than PostgreSQL, it may be any.
    const named = all.filter((column) => `${edge.to}.`.startsWith(`${column}.`));
    for (const [tag, origin] of this.across(edge, rules)) {
      for (const column of edge.to !== undefined && named.length > 0 ? named : all) {
        if (this.of(table).get(column)?.has(tag) || rules.isStopped({ table, column }, tag)) continue;
        const columns = getOrAdd(this.byTable, table, () => new Map<string, Tags>());
        getOrAdd(columns, column, (): Tags => new Map()).set(tag, origin);
        this.derived.push({ table, column });
      }
    }
    return this.derived.length > before;
  }
}
