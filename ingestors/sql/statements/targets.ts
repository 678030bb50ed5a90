// Stores what statements write, either for an output table or in a local table that later statements may read.
import { getOrAdd } from '../../../src/base/collections.js';
import type { Field, Name } from '../../../src/model/facts/reports.js';
import type { ParsedOutput, SqlColumn, SqlTable } from '../../../src/model/facts/sql.js';
import type { Analysis } from '../analysis/analysis.js';
import { blindTo, type Flow, merge, NOTHING } from '../analysis/flow.js';
import { afterWrite, isTemporary, type LocalTable } from '../analysis/local-tables.js';
import {
  columnsNamed,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  type Relation,
  sameName,
  unlistedColumns,
} from '../analysis/relation.js';
import { nameText, reportUnplaced } from '../analysis/tables.js';
import type { Identifier } from '../syntax/tree.js';
import { fieldsOfColumns } from './column-definitions.js';
import { byName, outputOf, type Written } from './outputs.js';
import { type Write, WriteBuilder } from './write-builder.js';

export interface Creation {
  name: Identifier[];
  temporary?: boolean;
  ifNotExists?: boolean;
  /** Suppresses the gap for a table that is not among the outputs, as for a partition or a renamed table. */
  quiet?: boolean;
}

export class Targets {
  /** The writes are combined only at the end, since a later statement may rename their columns. */
  private readonly written = new Map<SqlTable, Written[]>();

  constructor(private readonly analysis: Analysis) {}

  has(table: SqlTable): boolean {
    return this.written.has(table);
  }

  /** `doubt` is what statements that were not followed may have done to any output. */
  answer(doubt: Flow): ParsedOutput[] {
    // A syntax error says nothing about a table. Left out of the answer, the table keeps its edges and gets blind ones.
    const parsed = [...this.written].filter(([, writes]) => !writes.every(({ unparsed }) => unparsed));
    return parsed.map(([table, writes]) => outputOf(table, writes, doubt, this.analysis)).sort(byName);
  }

  private add(table: SqlTable, write: Written): void {
    getOrAdd(this.written, table, () => []).push({ ...write, rows: merge([write.rows, this.analysis.context]) });
  }

  /** Finds the output that a statement writes. A temporary `orders` is not `marts.orders` if the script writes both. */
  tableFor({ name, temporary = false }: Creation): SqlTable | undefined {
    const { catalog } = this.analysis;
    const table = catalog.target(name, temporary);
    if (!table || !temporary) return table;
    const alike = catalog.targetNames().get(name.at(-1)?.name.toLowerCase()) ?? [];
    this.analysis.spend(alike.length);
    return alike.some((other) => other.length > name.length && catalog.matches(other).includes(table))
      ? undefined
      : table;
  }

  private placed(creation: Creation): Creation {
    return creation.temporary ? creation : { ...creation, name: this.analysis.catalog.created(creation.name) };
  }

  /** Creates an empty table. */
  define(given: Creation, fields: Field[], partial: boolean): void {
    const creation = this.placed(given);
    const table = this.tableFor(creation);
    if (table) {
      const known = !this.analysis.catalog.relationOf(table).items.some(isOpen);
      if (!creation.ifNotExists || !known) this.analysis.catalog.redefine(table, fields, partial);
    } else {
      // A permanent table that is listed as an input may have rows that the script does not show.
      if (!creation.temporary && this.analysis.catalog.matches(creation.name).length > 0) return;
      const columns = fields.filter(({ parent }) => parent === undefined).map(({ name }) => ({ name, flow: NOTHING }));
      const items = partial ? [unlistedColumns(nameText(creation.name), NOTHING), ...columns] : columns;
      this.addLocal(creation, { items, rows: NOTHING });
    }
  }

  /** Creates a table or view from a query. */
  create(given: Creation, relation: Relation): void {
    const creation = this.placed(given);
    const table = this.tableFor(creation);
    if (table) this.fill(table, relation);
    else this.addLocal(creation, relation);
  }

  /** Makes a relation the whole content of a table, by the names of its columns. */
  fill(table: SqlTable, { items, rows }: Relation): void {
    const named = nameFromSchema(items, table);
    const columns = named.filter(isColumn).filter(({ name }) => name);
    const lost = named.filter((item) => isOpen(item) || (isColumn(item) && !item.name));
    if (lost.some(isOpen)) reportUnplaced(lost, this.analysis);
    if (lost.some(isColumn)) {
      this.analysis.gap('UNKNOWN_TARGET', `A column of ${table.name} is an expression with no name.`);
    }
    const twice = this.analysis.types && columns.find(({ name }) => columnsNamed(columns, name).length > 1);
    if (twice) this.analysis.types?.refuse(`There are two columns named ${twice.name}.`);
    // A column of unknown name can only be one of the schema's columns that the query does not name.
    const flow = blindTo([flowOf(lost)]);
    const schema = lost.length === 0 ? [] : topLevelColumns(table);
    const others = schema
      .filter(({ name }) => columnsNamed(columns, name).length === 0)
      .map(({ name }) => ({ name, flow }));
    this.add(table, {
      columns: [...columns, ...others],
      rows: others.length > 0 ? rows : merge([rows, flow]),
      complete: lost.length === 0,
      defines: true,
    });
    const known = this.analysis.catalog.relationOf(table).items;
    const spelled = columns.map((each) => ({ ...each, name: columnsNamed(known, each.name)[0]?.name ?? each.name }));
    this.analysis.catalog.redefine(table, fieldsOfColumns(spelled, this.analysis), lost.length > 0);
  }

  write(write: Write, quiet: boolean = false): void {
    const { analysis } = this;
    const found = analysis.local(write.target);
    const contents = found && analysis.state.get(found);
    // If the temporary table may not have been created, the rows may go to the permanent table of the same name.
    const mayLast = !found || (contents?.mayBeAbsent && !found.isAppendOnly && analysis.catalog.knows(write.target));
    const table = mayLast ? this.tableFor({ name: write.target, temporary: isTemporary(write.target) }) : undefined;
    if (table) this.add(table, write);
    if (table && !found) return;
    const local = found ?? this.localFor({ name: write.target, temporary: isTemporary(write.target), quiet }, true);
    analysis.spend(write.columns.length * (contents?.items.length ?? 1));
    const after = afterWrite(contents, write, analysis.context);
    if (write.replaces) analysis.locals.replace(local, after);
    else analysis.state.set(local, after);
    analysis.locals.writes++;
    local.generate?.();
  }

  /** Moves the lineage of a permanent table's column to the column's new name. */
  renameColumn(name: Identifier[], from: Identifier, to: Identifier): void {
    const { analysis } = this;
    const [table, newName] = [this.tableFor({ name }), analysis.spell(to)];
    if (sameName(from.name, newName)) return;
    const writes = (table && this.written.get(table)) ?? [];
    const columns = writes
      .flatMap((write) => columnsNamed(write.columns, from.name))
      .map((column) => ({ ...column, name: newName }));
    if (!table || !analysis.catalog.definitions.has(table) || analysis.catalog.altered.has(table)) {
      const { items } = new WriteBuilder(name, analysis).existing;
      const old = columnsNamed(items, from.name)[0] ?? items.find(isOpen)?.find(analysis.spell(from));
      if (old) columns.push({ ...old, name: newName });
    }
    if (table) this.dropColumn(table, from);
    if (columns.length > 0) this.write({ target: name, columns, rows: NOTHING, complete: true }, true);
  }

  /** A column that another statement may have read keeps its edges, since those of that statement start from it. */
  dropColumn(table: SqlTable, { name }: Identifier): void {
    if (this.analysis.catalog.read.has(table)) return;
    for (const write of this.written.get(table) ?? []) {
      write.columns = write.columns.filter((column) => !sameName(column.name, name));
    }
  }

  private localFor({ name, temporary = false, quiet }: Creation, isAppendOnly: boolean): LocalTable {
    const local = this.analysis.locals.named(name, temporary ? undefined : this.analysis.catalog.qualify(name));
    local.generate = local.refresh = local.automatic = undefined;
    return Object.assign(local, { isAppendOnly, quiet, read: false });
  }

  addLocal(creation: Creation, { items, rows }: Relation): void {
    const { state, context } = this.analysis;
    const existing = creation.ifNotExists ? this.analysis.local(creation.name) : undefined;
    const contents = { items, rows: merge([rows, context]) };
    if (existing) state.add(existing, contents);
    else state.set(this.localFor(creation, false), contents);
    // After CREATE TABLE IF NOT EXISTS, the table certainly exists.
    if (existing?.contents?.mayBeAbsent) state.set(existing, { ...existing.contents, mayBeAbsent: false });
  }

  drop(name: readonly Identifier[]): void {
    const local = this.analysis.local(name);
    if (local) this.analysis.locals.replace(local, undefined);
  }

  /** Returns the permanent tables that the script writes but that are not outputs, with a gap for each never read. */
  reportOthers(): Name[] {
    const { catalog, locals } = this.analysis;
    return locals.all().flatMap(({ permanent, contents, read, quiet, isAppendOnly }) => {
      if (!permanent || !contents || quiet || (!isAppendOnly && contents.rows.size === 0)) return [];
      if (!read) {
        this.analysis.gap('UNKNOWN_TARGET', `It writes ${nameText(permanent)}, which cannot be matched to one output.`);
      }
      const [listed, ...others] = catalog.matches(permanent);
      return others.length > 0 ? [] : (listed ?? catalog.fullName(permanent) ?? []);
    });
  }
}

/** The columns of a complete schema, without the fields of structs. A partial schema gives none. */
function topLevelColumns({ partial, columns = [] }: SqlTable): readonly SqlColumn[] {
  return partial ? [] : columns.filter(({ parent }) => parent === undefined);
}

/** Takes the names of unaliased expressions from the table's schema, if that agrees on all other columns. */
function nameFromSchema(items: Item[], table: SqlTable): Item[] {
  const columns = items.filter(isColumn);
  const schema = topLevelColumns(table);
  const agrees =
    columns.length === schema.length && columns.every(({ name }, i) => !name || sameName(name, schema[i]?.name ?? ''));
  return agrees && !items.some(isOpen)
    ? columns.map((column, i) => ({ ...column, name: schema[i]?.name ?? '' }))
    : items;
}
