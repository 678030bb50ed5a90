// The tables that are tracked only within the script: temporary ones, and permanent ones not listed as outputs.
import { getOrAdd, unique } from '../../../src/base/collections.js';
import { type Identifier, lastPart } from '../syntax/tree.js';
import type { Catalog } from './catalog.js';
import { type Contents, eitherContents } from './contents.js';
import { blindTo, type Flow, merge, NOTHING, onlyRead } from './flow.js';
import {
  type Column,
  columnsNamed,
  either,
  type Item,
  isColumn,
  isOpen,
  sameName,
  unlistedColumns,
} from './relation.js';
import type { Cell, State } from './state.js';

export interface LocalTable extends Cell {
  /** The table's full name. A temporary table has none. */
  permanent?: Identifier[];
  /** The table existed before the script, so `contents` has only the rows that the script added. */
  isAppendOnly?: boolean;
  read?: boolean;
  quiet?: boolean;
  /** The columns that the engine fills. */
  automatic?: string[];
  /** Recomputes the table's generated columns after a write. */
  generate?: () => void;
  /** For a view, reads its query again if a local table has changed since the last read. */
  refresh?: () => void;
  /** The contents that were overwritten or dropped, and that a ROLLBACK may bring back. */
  lost?: Contents;
}

const TEMPORARY_SCHEMA = /^(?:pg_temp|_session|tempdb)$/i;

export function isTemporary(name: readonly Identifier[]): boolean {
  const first = name[0]?.name ?? '';
  return TEMPORARY_SCHEMA.test(first) || lastPart(name).startsWith('#') || (name.length === 1 && /^@\w+$/.test(first));
}

function keyOf(name: readonly Identifier[]): string {
  return (isTemporary(name) ? name.slice(-1) : name).map((part) => part.name.toLowerCase()).join('.');
}

export class Locals {
  private readonly temporary = new Map<string, LocalTable>();
  private readonly permanent = new Map<string, LocalTable>();

  /** Counts the writes to all local tables, so that a view can tell when to refresh. */
  writes = 0;

  constructor(private readonly state: State) {}

  /** Overwrites a table's contents, and keeps the old ones in case of a ROLLBACK. */
  replace(local: LocalTable, contents: Contents | undefined): void {
    if (local.contents) local.lost = local.lost ? eitherContents(local.lost, local.contents) : local.contents;
    this.state.set(local, contents);
  }

  /** Transactions are not tracked, so after a ROLLBACK each table may hold anything that it ever held. */
  rollBack(): void {
    for (const local of this.all()) {
      if (local.lost && (local.contents || !local.permanent)) this.state.add(local, local.lost);
    }
  }

  get size(): number {
    return this.temporary.size + this.permanent.size;
  }

  all(): LocalTable[] {
    return [...this.temporary.values(), ...this.permanent.values()];
  }

  find(name: readonly Identifier[], catalog: Catalog): LocalTable | undefined {
    if (this.size === 0) return undefined;
    const existing = (local: LocalTable | undefined): LocalTable | undefined =>
      local && this.state.get(local) ? local : undefined;
    // DuckDB and SQLite keep temporary tables in `temp`, which elsewhere is a schema like any other.
    const short = name.length > 1 && /^temp$/i.test(name[0]?.name ?? '') ? name.slice(-1) : name;
    const full = keyOf(catalog.qualify(name));
    const temporary = unique([keyOf(name), full, keyOf(short)])
      .map((key) => existing(this.temporary.get(key)))
      .find((local) => local);
    if (temporary || name.length > 1) return temporary ?? existing(this.permanent.get(full));
    const onPath = (catalog.defaults.path ?? []).map((schema) => keyOf(catalog.qualify([schema, ...name])));
    return [...(catalog.knows(name) ? [] : onPath), full]
      .map((key) => existing(this.permanent.get(key)))
      .find((local) => local);
  }

  /** Finds or adds a local table. `full` is the full name of a permanent table, and undefined for a temporary one. */
  named(name: readonly Identifier[], full: Identifier[] | undefined): LocalTable {
    const tables = full ? this.permanent : this.temporary;
    return getOrAdd(tables, keyOf(full ?? name), () => ({ permanent: full, isShared: true }));
  }
}

interface Change {
  columns: readonly Column[];
  rows: Flow;
  complete: boolean;
  replaces?: boolean;
}

/** A table's contents after a write. `context` has the conditions under which the write runs. */
export function afterWrite(
  contents: Contents | undefined,
  { columns, rows, complete, replaces }: Change,
  context: Flow,
): Contents {
  let items: Item[] = contents?.items ?? [];
  for (const column of columns) {
    const [whole = ''] = column.name.split('.');
    const old = columnsNamed(items, column.name)[0] ?? columnsNamed(items, whole)[0];
    const kept = old ?? items.find(isOpen)?.find(column.name);
    const isWhole = !old || sameName(old.name, column.name);
    const value = isWhole
      ? either(kept && !replaces ? [kept, column] : [column])
      : { flow: merge([old.flow, column.flow]) };
    const next: Column = { ...value, name: old?.name ?? column.name };
    items = old ? items.map((item) => (item === old ? next : item)) : [...items, next];
  }
  const after = { ...contents, items, rows: merge([contents?.rows ?? NOTHING, rows, context]) };
  return complete ? after : inDoubt(after, blindTo([rows]));
}

/** Adds a flow to every column, for when it is not known which of them were written. */
export function inDoubt(contents: Contents, flow: Flow): Contents {
  const items = contents.items.map((item) =>
    isColumn(item) ? { name: item.name, flow } : unlistedColumns(item.label, flow),
  );
  const open = items.filter((item, at) => isColumn(item) || isOpen(contents.items[at] as Item));
  const unknown = { items: open.length > 0 ? open : [unlistedColumns('a table', flow)], rows: NOTHING };
  return { ...(eitherContents(contents, unknown) as Contents), texts: undefined };
}

/** The same columns, with no rows. */
export function emptied({ items, rows }: Contents): Contents {
  const kept = items.filter((item) => isColumn(item) || item.open);
  return {
    items: kept.map((item) =>
      isColumn(item) ? { name: item.name, flow: NOTHING } : unlistedColumns(item.label, NOTHING),
    ),
    rows: onlyRead([rows]),
  };
}
