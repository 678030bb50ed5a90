// Puts what a statement makes into a table: one of the question's, or one that only the script knows.
import type { Field } from '../../src/facts/reports.js';
import type { SqlTable } from '../../src/facts/sql.js';
import type { Analysis, LocalTable } from './analysis.js';
import { fieldsOfColumns } from './definitions.js';
import { blindTo, merge, NOTHING } from './flow.js';
import { Outputs } from './outputs.js';
import {
  type Column,
  columnsNamed,
  either,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  type Relation,
  restOf,
  sameName,
} from './relation.js';
import { nameText, reportUnplaced } from './tables.js';
import type { Identifier } from './tree.js';
import type { Write } from './writing.js';

export interface Creation {
  name: Identifier[];
  temporary?: boolean;
  ifNotExists?: boolean;
}

export class Targets {
  readonly outputs: Outputs;

  /** `named` are the targets of all the script's statements. */
  constructor(
    private readonly analysis: Analysis,
    private readonly named: readonly Identifier[][],
  ) {
    this.outputs = new Outputs(analysis);
  }

  /** A temporary `orders` is not the output `marts.orders` if another statement writes that under its longer name. */
  tableFor({ name, temporary = false }: Creation): SqlTable | undefined {
    const { catalog } = this.analysis;
    const table = catalog.target(name, temporary);
    if (!table || !temporary) return table;
    this.analysis.spend(this.named.length);
    return this.named.some((other) => other.length > name.length && catalog.matches(other).includes(table))
      ? undefined
      : table;
  }

  /** Creates an empty table. */
  define(creation: Creation, fields: Field[], partial: boolean): void {
    const table = this.tableFor(creation);
    if (table) {
      const known = !this.analysis.catalog.relationOf(table).items.some(isOpen);
      if (!creation.ifNotExists || !known) this.analysis.catalog.redefine(table, fields, partial);
    } else if (!creation.ifNotExists || !this.analysis.local(creation.name)) {
      // A lasting table that the question reads may have rows that the script does not show.
      if (!creation.temporary && this.analysis.catalog.matches(creation.name).length > 0) return;
      const columns = fields.filter(({ parent }) => parent === undefined).map(({ name }) => ({ name, flow: NOTHING }));
      this.addLocal(creation, {
        items: partial ? [restOf(nameText(creation.name), NOTHING), ...columns] : columns,
        rows: NOTHING,
      });
    }
  }

  /** Creates a table or view from a query. */
  create(creation: Creation, relation: Relation): void {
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
    this.outputs.add(
      table,
      { columns, rows: merge([rows, blindTo([flowOf(lost)])]), complete: lost.length === 0 },
      true,
    );
    const spelled = columns.map((column) => ({ ...column, name: this.spelling(table, column.name) }));
    this.analysis.catalog.redefine(table, fieldsOfColumns(spelled, this.analysis), lost.length > 0);
  }

  private spelling(table: SqlTable, name: string): string {
    return columnsNamed(this.analysis.catalog.relationOf(table).items, name)[0]?.name ?? name;
  }

  write(write: Write): void {
    const local = this.analysis.local(write.target);
    if (local) return this.writeLocal(local, write);
    const table = this.tableFor({ name: write.target });
    if (table) this.outputs.add(table, write);
    else this.reportUnknown(nameText(write.target));
  }

  private writeLocal(local: LocalTable, { columns, rows, replaces }: Write): void {
    let { items } = local.relation;
    for (const column of columns) {
      this.analysis.spend(items.length);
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
    local.relation = { items, rows: merge([local.relation.rows, rows]) };
  }

  addLocal({ name, temporary = false }: Creation, relation: Relation): void {
    this.analysis.spend(this.analysis.locals.length);
    this.drop(name);
    const spellings = temporary ? [name] : [name, this.analysis.catalog.qualify(name)];
    this.analysis.locals.push({ name: spellings.map((parts) => nameText(parts).toLowerCase()), relation, temporary });
  }

  drop(name: readonly Identifier[]): void {
    const local = this.analysis.local(name);
    this.analysis.locals = this.analysis.locals.filter((other) => other !== local);
  }

  /** Rows that the script leaves in a lasting table that is not among the outputs. */
  reportUnread(): void {
    for (const { name, relation, temporary, read } of this.analysis.locals) {
      if (!temporary && !read && relation.rows.size > 0) this.reportUnknown(name[0] ?? '');
    }
  }

  private reportUnknown(name: string): void {
    this.analysis.gap('UNKNOWN_TARGET', `It writes ${name}, which cannot be matched to one output.`);
  }
}

/** The engine names an expression that has no alias. A schema that agrees on all other columns tells how. */
function nameFromSchema(items: Item[], table: SqlTable): Item[] {
  const columns = items.filter(isColumn);
  const schema = table.partial ? [] : (table.columns ?? []).filter(({ parent }) => parent === undefined);
  const agrees =
    columns.length === schema.length && columns.every(({ name }, i) => !name || sameName(name, schema[i]?.name ?? ''));
  return agrees && !items.some(isOpen)
    ? columns.map((column, i) => ({ ...column, name: schema[i]?.name ?? '' }))
    : items;
}
