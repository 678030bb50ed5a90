import { getOrAdd } from '../../../src/base/collections.js';
import type { Field } from '../../../src/model/facts/reports.js';
import type { SqlDefaults, SqlTable } from '../../../src/model/facts/sql.js';
import { Catalog } from '../../sql/analysis/catalog.js';
import { nameText } from '../../sql/analysis/tables.js';
import type { Dialect } from '../../sql/syntax/dialects.js';
import { datasetAt } from '../../sql/syntax/locations.js';
import type { Identifier } from '../../sql/syntax/tree.js';
import type { Names } from './names.js';
import type { Stages } from './stages.js';

/** What one statement does to permanent tables, by their full names. */
export interface Uses {
  reads: Set<string>;
  writes: Set<string>;
  /** The tables in `writes` whose columns the statement defines or alters. */
  defines: Set<string>;
  creates: Set<string>;
  /** The full names in SQL that could not be followed, any of which may be a table that it reads. */
  mentions: Identifier[][];
  /** A target whose name lacks a part. */
  unnamed?: string;
}

export interface Warehouse {
  namespace: string;
  dialect: Dialect;
  defaults: SqlDefaults;
  names: Names;
  stages: Stages;
}

export function noUses(): Uses {
  return { reads: new Set(), writes: new Set(), defines: new Set(), creates: new Set(), mentions: [] };
}

/** A file comes with no list of tables, so this catalog takes every full name for a table, and records its uses. */
export class RecordingCatalog extends Catalog {
  /** The uses of the statement that is being read. */
  uses = noUses();
  private readonly tables = new Map<string, SqlTable>();

  /** `scratch` has, in lower case, the tables that do not outlast the file. */
  constructor(
    private readonly warehouse: Warehouse,
    private readonly scratch: ReadonlySet<string>,
  ) {
    super([], warehouse.dialect, warehouse.defaults);
  }

  /** Every name is recorded, even an unknown one, since a later file may show that it is a table. */
  override mentioned(name: readonly Identifier[]): SqlTable[] {
    const full = this.qualify(name);
    this.uses.mentions.push(full);
    const known = this.warehouse.names.find(full);
    return known === undefined ? [] : [this.tableNamed(known)];
  }

  /** The table of a row type is read for its columns, though it may give no values. */
  override rowTypes(name: readonly Identifier[]): SqlTable[] {
    this.uses.mentions.push(this.qualify(name));
    return [];
  }

  protected override allNames(): string[] {
    return this.warehouse.names.all();
  }

  override addUnlisted(name: readonly Identifier[]): SqlTable | undefined {
    return this.note(name, this.uses.reads);
  }

  override target(name: readonly Identifier[], temporary: boolean): SqlTable | undefined {
    if (temporary || this.scratch.has(nameText(name).toLowerCase())) return undefined;
    const table = this.note(name, this.uses.writes);
    if (!table) this.uses.unnamed = nameText(name);
    return table;
  }

  override redefine(table: SqlTable, fields: Field[], partial: boolean): void {
    super.redefine(table, fields, partial);
    // A location may hold more files than one export writes, so it gets no schema.
    if (datasetAt(table.name) || /(?:^|\.)@/.test(table.name)) return;
    this.uses.defines.add(table.name);
    this.uses.creates.add(table.name);
  }

  override alter(table: SqlTable): void {
    this.uses.defines.add(table.name);
  }

  protected override has(full: readonly Identifier[]): boolean {
    return this.warehouse.names.find(full) !== undefined;
  }

  private note(parts: readonly Identifier[], among: Set<string>): SqlTable | undefined {
    const name = this.warehouse.names.add(this.qualify(parts));
    if (name === undefined) return undefined;
    among.add(name);
    return this.tableNamed(name);
  }

  private tableNamed(name: string): SqlTable {
    return getOrAdd(this.tables, name, () => ({ namespace: this.warehouse.namespace, name }));
  }
}
