// What a statement puts into which column.
import { count } from '../../../src/base/text.js';
import type { Analysis } from '../analysis/analysis.js';
import { eitherContents } from '../analysis/contents.js';
import { blindTo, type Flow, merge, NOTHING } from '../analysis/flow.js';
import {
  type Column,
  columnsNamed,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  isUnlisted,
  place,
  type Relation,
  sameName,
  unlistedColumns,
} from '../analysis/relation.js';
import { nameText, reportUnplaced } from '../analysis/tables.js';
import { evaluate } from '../queries/expression.js';
import { Scope } from '../queries/scope.js';
import { visit } from '../queries/unvisited.js';
import { type Identifier, type Node, pathOf } from '../syntax/tree.js';
import type { Statement } from '../syntax/words.js';

export interface Write {
  target: Identifier[];
  /** A field is named by its dotted path. */
  columns: Column[];
  rows: Flow;
  /** The statement writes no columns but these. */
  complete: boolean;
  /** The write overwrites all old values of these columns, as an UPDATE with no WHERE does. */
  replaces?: boolean;
  /** The statement could not be parsed, so the whole write is a doubt. */
  unparsed?: boolean;
}

export type Assignment = [path: Identifier[], value: Node];

/** Gathers what one statement writes to one table. */
export class WriteBuilder implements Write {
  readonly columns: Column[] = [];
  rows: Flow = NOTHING;
  complete = true;
  replaces = false;
  /** The table's columns before this write. */
  readonly existing: Relation;
  /** The columns that the engine fills, and that an INSERT with no column list may skip. */
  private readonly automatic: readonly string[];

  constructor(
    readonly target: Identifier[],
    private readonly analysis: Analysis,
    cte?: Relation,
  ) {
    const local = analysis.local(target);
    const contents = cte ?? (local && !local.isAppendOnly ? analysis.state.get(local) : undefined);
    const [only, ...others] = contents ? [] : analysis.catalog.matches(target);
    const table = contents
      ? undefined
      : (analysis.catalog.target(target, false) ?? (others.length === 0 ? only : undefined));
    const unknown = { items: [unlistedColumns(nameText(target), NOTHING)], rows: NOTHING };
    const own = contents ?? (table ? analysis.catalog.relationOf(table) : unknown);
    this.existing = local?.isAppendOnly ? (eitherContents(own, analysis.state.get(local)) as Relation) : own;
    this.automatic = (contents ? local?.automatic : table && analysis.catalog.automatic.get(table)) ?? [];
  }

  dependOn(...flows: Flow[]): void {
    this.rows = merge([this.rows, ...flows]);
  }

  set([first = '', ...fields]: readonly string[], value: Omit<Column, 'name'>): void {
    const { items } = this.existing;
    const [column] = columnsNamed(items, first);
    if (!column && !items.some(isOpen)) {
      const table = items.find(isUnlisted)?.label ?? nameText(this.target);
      this.analysis.gap('UNKNOWN_COLUMN', `There is no column ${first} in ${table}.`);
    }
    if (column && fields.length === 0) this.analysis.types?.assign(column.name, column.type, value.type);
    this.columns.push({ ...value, name: [column?.name ?? first, ...fields].join('.') });
  }

  lose(items: readonly Item[]): void {
    this.dependOn(blindTo([flowOf(items)]));
    this.complete = false;
  }

  /** Writes columns by position. `skipped` are partitions with a fixed value, and `last` those that end the query. */
  fill(
    items: readonly Item[],
    list: readonly string[],
    skipped: readonly string[] = [],
    last: readonly string[] = [],
  ): void {
    const isPartition = (name: string): boolean => [...skipped, ...last].some((other) => sameName(name, other));
    if (list.length === 0 && this.existing.items.some(isOpen)) {
      if (flowOf(items).size > 0) {
        this.analysis.gap('UNKNOWN_TARGET', `The order of the columns of ${nameText(this.target)} is not known.`);
      }
      return this.lose(items);
    }
    const all = this.existing.items.filter(isColumn).map(({ name }) => name);
    const passesOver = !this.analysis.dialect.oneDatabase && items.filter(isColumn).length < all.length;
    const given = passesOver ? all.filter((name) => !this.automatic.some((other) => sameName(name, other))) : all;
    const own = list.length > 0 ? list : given;
    const names = [...own.filter((name) => !isPartition(name)), ...last];
    // PostgreSQL lets an INSERT with no list leave out the last columns.
    const mayStopShort = list.length === 0 && !!this.analysis.dialect.oneDatabase;
    const { placed, lost } = place(items, names.length, !mayStopShort);
    const width = items.filter(isColumn).length;
    if (!items.some(isOpen) && (width > names.length || (width < names.length && !mayStopShort))) {
      // The counts differ, so a schema is stale and any position may be wrong.
      const message = `${nameText(this.target)} takes ${count(names.length, 'column')}, but is given ${width}.`;
      this.analysis.gap('UNKNOWN_COLUMN', message);
      return this.lose(items);
    }
    names.forEach((name, index) => {
      const value =
        placed[index] ?? (list.length > 0 || lost.length > 0 ? { flow: blindTo([flowOf(lost)]) } : undefined);
      if (value) this.set([name], value);
    });
    if (lost.length === 0) return;
    reportUnplaced(lost, this.analysis);
    // If every target column has a source, the doubt about the leftover sources goes on the whole table.
    if (!placed.includes(undefined)) this.dependOn(blindTo([flowOf(lost)]));
  }

  fillByName(items: readonly Item[]): void {
    for (const column of items.filter(isColumn)) this.set([column.name], column);
    const open = items.filter(isOpen);
    if (open.length === 0) return;
    reportUnplaced(open, this.analysis);
    this.lose(open);
  }

  assign(assignments: readonly Assignment[], scope: Scope): void {
    for (const [path, node] of assignments) {
      const names = path.map((part) => this.analysis.spell(part));
      const qualifier = names.findLastIndex(
        (_, index) => index < names.length - 1 && scope.source(names.slice(0, index + 1)),
      );
      this.set(names.slice(qualifier + 1), evaluate(node, scope));
    }
  }
}

export function assignmentsIn(nodes: readonly Node[]): Assignment[] {
  return nodes.flatMap((node): Assignment[] => {
    const path = 'eq' in node ? pathOf(visit(node.eq.left)) : undefined;
    if (path && 'eq' in node) return [[path, node.eq.right]];
    throw new Unsupported();
  });
}

/** Thrown for a statement that cannot be followed. Any message continues the sentence "The statement at line 3". */
export class Unsupported extends Error {
  /** The statement in the form in which the parser got it. */
  statement?: Statement;
}

export class Unparsed extends Unsupported {}

/** Puts the target's columns in scope for SET and WHERE. The table counts as read only if one of them is used. */
export function addTarget(writing: WriteBuilder, alias: Identifier | null | undefined, scope: Scope): void {
  const name = alias ? [alias.name] : writing.target.map((part) => part.name);
  scope.sources.push({ name, items: writing.existing.items });
  scope.items = [...scope.items, ...writing.existing.items];
}
