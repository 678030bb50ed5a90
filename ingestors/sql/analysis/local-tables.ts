// The tables that only the script knows: temporary ones, and lasting ones that the question does not list as written.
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
  /** Its full name, unless it is temporary. */
  permanent?: Identifier[];
  /** It was there before the script, and holds only what the script has added. */
  isAppendOnly?: boolean;
  read?: boolean;
  quiet?: boolean;
  /** The columns that the engine fills. */
  automatic?: string[];
  /** Works out its generated columns anew. */
  generate?: () => void;
  /** A view shows what its tables hold when it is read, so this reads them again if they have changed. */
  refresh?: () => void;
  /** What it held before statements that a ROLLBACK may undo. */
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

  /** How often rows have been put in any of them. */
  writes = 0;

  constructor(private readonly state: State) {}

  /** Sets what a table holds, where it may lose something by that. */
  replace(local: LocalTable, contents: Contents | undefined): void {
    if (local.contents) local.lost = local.lost ? eitherContents(local.lost, local.contents) : local.contents;
    this.state.set(local, contents);
  }

  /** How far back it goes is not followed, so each table may again hold all that it ever did. */
  rollBack(): void {
    for (const local of this.all())
      if (local.lost && (local.contents || !local.permanent)) this.state.add(local, local.lost);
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

  /** `full` is given for a lasting table. */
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

/** What a table holds once something is written to it. `context` is what decides whether that happens. */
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

/** Any of its columns may have been given anything of a flow. */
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
