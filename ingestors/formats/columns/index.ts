// A CSV export of information_schema.columns, as snapshots.
import { by, groupBy, isDefined, type NonEmpty } from '../../../src/base/collections.js';
import { InvalidInput, messageOf } from '../../../src/base/errors.js';
import type { FileEntry, FileProblem } from '../../../src/model/files/entries.js';
import { type Row, readTables, type Table } from '../csv/table.js';
import { type SnapshotDataset, type SnapshotField, snapshotRecords } from '../snapshot/write.js';
import { type Column, readColumn } from './column.js';
import { type Heading, LAYOUT } from './layout.js';

export interface ExportOptions {
  namespace: string;
  /** The database, for an export that has no column for it. */
  database?: string | undefined;
  /** Whether the export lists every table of each schema that it mentions. */
  complete?: boolean | undefined;
  takenAt?: string | undefined;
}

const SOURCE = 'columns export';
/** The schemes of namespaces in which OpenLineage's dataset names start with a database, and those where they do not. */
const WITH_DATABASE = /^(?:postgres|redshift|snowflake|bigquery|mssql|trino|unitycatalog)\b/;
const WITHOUT_DATABASE = /^(?:mysql|mariadb|hive)\b/;
const ROW_COUNT = /^\(?\d+ rows?\b/i;

function databaseFor(
  { namespace, database }: ExportOptions,
  table: Table<Heading>,
): (cell?: string) => string | undefined {
  if (WITHOUT_DATABASE.test(namespace)) return () => undefined;
  const isNeeded = database === undefined && (WITH_DATABASE.test(namespace) || table.keys.has('database'));
  if (isNeeded && !table.keys.has('database')) {
    throw new InvalidInput('it has no table_catalog, which these names start with. Give it with --database');
  }
  return (cell = database) => {
    if (cell === undefined && isNeeded) throw new InvalidInput('it names no database');
    // MySQL has one catalogue, called `def`, which is not part of a name.
    return cell === 'def' && !WITH_DATABASE.test(namespace) ? undefined : cell;
  };
}

/** A download that broke off ends in a row that is shorter than all the others, and starts as one of them does. */
function isCutShort(last: Row<Heading>, others: readonly Row<Heading>[]): boolean {
  const { database, schema } = last.cells;
  const start = [database, schema].filter(isDefined).join('.');
  const startsAlike = ({ cells }: Row<Heading>): boolean =>
    start !== '' && [cells.database, cells.schema].filter(isDefined).join('.').startsWith(start);
  const usual = others[0]?.width ?? 0;
  return (
    last.width < usual && others.every(({ width }) => width === usual) && (last.filled > 2 || others.some(startsAlike))
  );
}

/** Leaves out notes and totals, which have too few cells to name a column. */
function dataRows({ rows }: Table<Heading>, problems: FileProblem[]): Row<Heading>[] {
  const isNote = ({ cells, filled }: Row<Heading>): boolean =>
    filled < 2 || (cells.table === undefined && cells.column === undefined);
  const [data, last] = [rows.filter((row) => !isNote(row)), rows.at(-1)];
  const others = data.filter((row) => row !== last);
  if (last && isCutShort(last, others)) {
    problems.push({ kind: 'error', where: last.where, message: 'the last row is cut short, so others may be missing' });
    return others;
  }
  for (const { where, cells } of rows.filter(isNote)) {
    const isCount = Object.values(cells).some((cell) => ROW_COUNT.test(cell));
    if (!isCount) problems.push({ kind: 'warning', where, message: 'skipped, since it names no column' });
  }
  return data;
}

function columnsOf(table: Table<Heading>, options: ExportOptions, problems: FileProblem[]): Column[] {
  const attempt = <T>(where: string, read: () => T | undefined): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      problems.push({ kind: 'error', where, message: messageOf(error) });
      return undefined;
    }
  };
  const databaseOf = attempt(table.file, () => databaseFor(options, table));
  if (!databaseOf) return [];
  return dataRows(table, problems).flatMap((row) => attempt(row.where, () => readColumn(row, databaseOf)) ?? []);
}

function datasetOf(name: string, columns: Column[], problems: FileProblem[]): SnapshotDataset {
  const byPath = groupBy(columns, ({ path }) => path);
  const fileOf = ({ where }: Column): string => where.replace(/:\d+$/, '');
  for (const [path, [first, ...others]] of byPath) {
    // Two exports of one table are two moments, and their union would hide what was dropped between them.
    const duplicate = others.find((other) => fileOf(other) !== fileOf(first) || other.field.type !== first.field.type);
    if (!duplicate) continue;
    const message = `${name}.${path} is at ${first.where} too. Send exports of different times one by one`;
    problems.push({ kind: 'error', where: duplicate.where, message });
    break;
  }
  const described = (field: SnapshotField, path: string): SnapshotField => ({
    ...field,
    description: byPath.get(path)?.[0].field.description,
    fields: field.fields?.map((member) => described(member, `${path}.${member.name}`)),
  });
  const own = [...byPath.values()].map(([first]) => first).filter(({ isNested }) => !isNested);
  return {
    name,
    fields: own.sort(by(({ position = 0 }) => position)).map(({ field, path }) => described(field, path)),
  };
}

/** The files are parts of one export. One bad row holds back all of it, since what a snapshot lacks counts as removed. */
export async function readExport(paths: string[], options: ExportOptions): Promise<FileEntry[]> {
  const { tables, problems } = await readTables(paths, LAYOUT);
  const columns = tables.flatMap((table) => columnsOf(table, options, problems)).sort(by(({ dataset }) => dataset));
  const datasetsOf = (listed: NonEmpty<Column>): SnapshotDataset[] =>
    [...groupBy(listed, ({ dataset }) => dataset)].map(([name, own]) => datasetOf(name, own, problems));
  const schemas = [...groupBy(columns, ({ prefix }) => prefix)].map(([prefix, listed]) => ({
    prefix,
    datasets: datasetsOf(listed),
  }));
  if (problems.some(({ kind }) => kind === 'error') || schemas.length === 0) return problems;

  // The default time is that of the files, so that the server ignores the same files if they are sent again.
  const written = new Date(Math.max(...tables.map(({ modified = new Date() }) => modified.getTime())));
  const { namespace, takenAt = written.toISOString() } = options;
  const snapshots = schemas.flatMap(({ prefix, datasets }) => {
    const complete = options.complete ? { prefix } : undefined;
    return snapshotRecords(prefix.slice(0, -1), { source: SOURCE, takenAt, namespace, complete, datasets });
  });
  return [...problems, ...snapshots];
}
