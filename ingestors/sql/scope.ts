// Finds what a name means inside one SELECT.
import { unique } from '../../src/common/collections.js';
import { listed } from '../../src/common/text.js';
import type { Analysis, Surroundings } from './analysis.js';
import { endsAlike } from './catalog.js';
import { blindTo, type Flow, merge, NOTHING, OPAQUE } from './flow.js';
import {
  type Column,
  columnsNamed,
  fieldOf,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  isRest,
  type Rest,
  type Value,
} from './relation.js';
import type { Body, Identifier } from './tree.js';

/** Something in FROM, under the name that qualifies its columns. */
export interface Source {
  name: string[];
  items: Item[];
}

export type Clause = 'select' | 'where' | 'later';

// The parser takes these for columns.
const KEYWORDS =
  /^(?:@.*|default|user|(?:session|system)_user|current_(?:user|role|schema|catalog|database|date|time|datetime|timestamp)|localtime(?:stamp)?|sysdate|systimestamp|rownum|rowid)$/i;

export class Scope implements Surroundings {
  readonly analysis: Analysis;
  sources: Source[] = [];
  /** What a star gives, and where a name with no qualifier is looked for. */
  items: Item[] = [];
  /** The select list so far, by name in lower case. */
  readonly aliases = new Map<string, Column>();
  windows: NonNullable<Body<'select'>['windows']> = [];
  clause: Clause = 'where';
  /** The row that MySQL's `VALUES(column)` reads. */
  proposed?: Item[];

  constructor(
    readonly parent: Surroundings,
    readonly rows: Flow[] = [],
  ) {
    this.analysis = parent.analysis;
  }

  /** This scope and those around it, from the inside out. */
  private chain(): Scope[] {
    const scopes: Scope[] = [this];
    for (let at: Surroundings | undefined = this.parent; at; at = at.parent) if (at instanceof Scope) scopes.push(at);
    return scopes;
  }

  source(name: readonly string[]): Source | undefined {
    for (const { sources } of this.chain()) {
      this.analysis.spend(sources.length);
      const alike = sources.filter((source) => source.name.length > 0 && endsAlike(source.name, name));
      const found = alike.find((source) => source.name.length === name.length) ?? alike[0];
      if (found) return found;
    }
    return undefined;
  }

  /** The source that is known to have a column. */
  sourceListing(name: string): Source | undefined {
    return this.chain()
      .flatMap(({ sources }) => sources)
      .find(({ items }) => columnsNamed(items, name).length > 0);
  }

  /** A column, with or without its table before it and its fields after it. */
  resolve(path: readonly Identifier[]): Value {
    const names = path.map((part) => this.analysis.spell(part));
    const [first = ''] = names;
    for (let length = Math.min(names.length - 1, 4); length > 0; length--) {
      const source = this.source(names.slice(0, length));
      // In `t.s.x`, a table named `s` is not meant if `t` is one too.
      if (!source || (source.name.length < length && this.source([first]))) continue;
      const value = this.within(source.items, names[length] ?? '');
      return names.slice(length + 1).reduce(fieldOf, value);
    }
    if (
      names.length > 1 &&
      !this.analysis.dialect.structs &&
      !this.chain().some((scope) => columnsNamed(scope.items, first).length > 0)
    ) {
      if (/^(?:next|curr)val$/i.test(names.at(-1) ?? '')) return { flow: NOTHING };
      this.analysis.gap('UNKNOWN_TABLE', `Nothing in FROM is named ${names.slice(0, -1).join('.')}.`);
      return { flow: OPAQUE };
    }
    return names.slice(1).reduce(fieldOf, this.unqualified(first, !!path[0]?.quoted));
  }

  /** A whole row as one value. */
  row(items: readonly Item[]): Value {
    for (const { label } of items.filter(isOpen)) {
      this.analysis.gap('UNEXPANDED_STAR', `The columns of ${label} are not all known.`);
    }
    return { flow: flowOf(items), fields: items.some(isOpen) ? undefined : items.filter(isColumn), built: true };
  }

  /** A column that must be among some items. */
  within(items: readonly Item[], name: string): Value {
    return this.listed(items, name) ?? this.unlisted(items, name);
  }

  private listed(items: readonly Item[], name: string): Value | undefined {
    const found = columnsNamed(items, name);
    return found.length > 1
      ? this.ambiguous(
          name,
          found.map(({ flow }) => flow),
        )
      : found[0];
  }

  private restsFor(items: readonly Item[], name: string): Rest[] {
    this.analysis.spend(items.length >> 4);
    return unique(items.filter(isRest)).filter((rest) => !rest.without.has(name.toLowerCase()));
  }

  private unlisted(items: readonly Item[], name: string): Value {
    const rests = this.restsFor(items, name);
    const [open, ...others] = rests.filter(isOpen);
    if (open) {
      return others.length === 0
        ? open.find(name)
        : this.ambiguous(
            name,
            [open, ...others].map(({ blind }) => blind),
          );
    }

    const where = listed(unique(rests.map(({ label }) => label)).sort()) || 'what the query reads';
    this.analysis.gap('UNKNOWN_COLUMN', `There is no column ${name} in ${where}.`);
    if (rests.length === 1 && rests[0]) return rests[0].find(name);
    return { flow: blindTo([flowOf(items), ...rests.map(({ blind }) => blind)]) };
  }

  private ambiguous(name: string, flows: readonly Flow[]): Value {
    const flow = blindTo(flows);
    const tables = listed([...flow.keys()].flatMap(({ table }) => table?.name ?? []).sort());
    this.analysis.gap(
      'AMBIGUOUS_COLUMN',
      `The column ${name} may come from more than one place${tables && `: ${tables}`}.`,
    );
    return { flow };
  }

  private unqualified(name: string, quoted: boolean): Value {
    const { dialect, variables } = this.analysis;
    const chain = this.chain();
    for (const [depth, scope] of chain.entries()) {
      const column = this.listed(scope.items, name);
      if (column) return column;
      const open = this.restsFor(scope.items, name).filter(isOpen);
      const alias =
        scope.clause === 'later' || dialect.lateralAliases ? scope.aliases.get(name.toLowerCase()) : undefined;
      if (alias) return this.aliasOrColumn(alias, open, scope.clause);
      if (open.length === 0) continue;

      if ((!quoted && KEYWORDS.test(name)) || variables.has(name.toLowerCase())) return { flow: NOTHING };
      if (dialect.rowValues && this.source([name])) break;
      // A subquery may mean a column of the query around it, though hardly ever in its select list.
      const outer = chain.slice(depth + 1).flatMap(({ items }) => [
        ...columnsNamed(items, name).map(({ flow }) => flow),
        ...this.restsFor(items, name)
          .filter(isOpen)
          .map(({ blind }) => blind),
      ]);
      if (outer.length === 0 || scope.clause === 'select') return this.unlisted(scope.items, name);
      return this.ambiguous(name, [...open.map(({ blind }) => blind), ...outer]);
    }
    if ((!quoted && KEYWORDS.test(name)) || variables.has(name.toLowerCase())) return { flow: NOTHING };
    const source = dialect.rowValues ? this.source([name]) : undefined;
    return source
      ? this.row(source.items)
      : this.unlisted(
          chain.flatMap(({ items }) => items),
          name,
        );
  }

  /** A column hides an alias, and a table with no schema may have one of that name. */
  private aliasOrColumn(alias: Column, open: readonly Rest[], clause: Clause): Value {
    const columns = open.map((rest) => rest.find(alias.name));
    const used = columns.find(({ flow }) => [...flow.keys()].some((origin) => origin.field && alias.flow.has(origin)));
    if (used) return used;
    if (open.length === 0 || clause === 'later') return alias;
    this.analysis.gap('AMBIGUOUS_COLUMN', `${alias.name} may be an alias, or a column of ${open[0]?.label}.`);
    return { flow: merge([alias.flow, ...open.map(({ blind }) => blind)]) };
  }
}
