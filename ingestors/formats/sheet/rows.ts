// What a steward's spreadsheet says, before any name in it is looked up.

import { InvalidInput } from '../../../src/base/errors.js';
import { LIMITS } from '../../../src/base/limits.js';
import { listed } from '../../../src/base/text.js';
import { scrubText } from '../../../src/model/facts/secret-text.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import type { Layout } from '../csv/header.js';
import { type Row, readTables, type Table } from '../csv/table.js';
import { isPlaceholder, ownersIn, tagsIn } from './names.js';

/** A name as it was typed, which may be short. */
export interface AssetName {
  name: string;
  namespace: string | undefined;
  kind: 'DATASET' | 'COLUMN' | 'JOB' | undefined;
}

export interface SheetRow {
  where: string;
  named: AssetName;
  /** A column of the dataset that is named. */
  column: string | undefined;
  tags: string[];
  owners: string[];
  stewards: string[];
  description: string | undefined;
}

const HEADINGS = {
  namespace: ['namespace'],
  database: ['database', 'databasename', 'tablecatalog'],
  schema: ['schema', 'schemaname', 'tableschema'],
  dataset: ['dataset', 'datasetname', 'table', 'tablename'],
  column: ['column', 'columnname', 'columns', 'col', 'field', 'fieldname', 'attribute'],
  job: ['job', 'jobname'],
  asset: ['asset', 'assetname'],
  tags: ['tags', 'tag'],
  owners: ['owners', 'owner', 'dataowners', 'dataowner'],
  stewards: ['stewards', 'steward', 'datastewards', 'datasteward'],
  description: ['description'],
};

type Heading = keyof typeof HEADINGS;
type Cells = Row<Heading>['cells'];

const LAYOUT: Layout<Heading> = {
  headings: HEADINGS,
  lists: ['tags', 'owners', 'stewards'],
  needs: [
    ['dataset', 'column', 'job', 'asset'],
    ['tags', 'owners', 'stewards', 'description'],
  ],
  described: 'one of dataset, column, job or asset, and one of tags, owners, stewards or description',
};

/** Headwater's own exports, like others, put a quote before what a spreadsheet would take for a formula. */
const ESCAPED_FORMULA = /^'(?=[=+\-@\t\n＝＋－＠])/gm;
/** What a spreadsheet saves in place of a formula that failed. */
const FORMULA_ERROR = /^#(?:N\/A|NAME\?|REF!|VALUE!|DIV\/0!|NUM!|NULL!|ERROR!|SPILL!)$/m;
/** What counts as empty in any cell. Labels have more placeholders, but a column may well be called `unknown`. */
const NOTHING = /^(?:[-–—]+|n\/a|null)$/i;

function assetNameOf(cells: Cells, keys: ReadonlySet<Heading>): Pick<SheetRow, 'named' | 'column'> | string {
  const { namespace, database, schema, dataset, column, job, asset } = cells;
  if ([dataset ?? column, job, asset].filter(Boolean).length > 1) return 'it names more than one asset';
  if (dataset !== undefined) {
    const name = [database, schema, dataset].filter(Boolean).join('.');
    return { named: { name, namespace, kind: 'DATASET' }, column };
  }
  if (column !== undefined && keys.has('dataset')) {
    return 'it names a column and no dataset. If cells were merged, repeat the dataset in each row';
  }
  const name = column ?? job ?? asset;
  if (name === undefined) return 'it names no dataset, column or job';
  return { named: { name, namespace, kind: column ? 'COLUMN' : job ? 'JOB' : undefined }, column: undefined };
}

/** Returns the row, an error message, or undefined for a row that declares nothing, such as a heading or a footer. */
function readRow(
  { where, cells: saved }: Row<Heading>,
  keys: ReadonlySet<Heading>,
  warn: (message: string) => void,
): SheetRow | string | undefined {
  const entries = Object.entries(saved).filter(([, cell]) => !NOTHING.test(cell));
  const failed = entries.find(([, cell]) => FORMULA_ERROR.test(cell));
  if (failed) return `the ${failed[0]} cell holds ${failed[1]}, which a formula leaves when it fails`;
  // The server removes secrets from what it stores, so they are removed here too, or the two would never compare equal.
  const cells: Cells = Object.fromEntries(
    entries.map(([key, cell]) => [key, scrubText(cell.replace(ESCAPED_FORMULA, '').trim())]),
  );
  const [tags, owners, stewards] = [tagsIn(cells.tags), ownersIn(cells.owners, warn), ownersIn(cells.stewards, warn)];
  const description = isPlaceholder(cells.description ?? '') ? undefined : cells.description;
  const labels = [...tags, ...owners, ...stewards];
  if (labels.length === 0 && description === undefined) return undefined;

  if (labels.some(({ length }) => length > LIMITS.labelLength)) {
    return `a tag or owner is longer than ${LIMITS.labelLength} characters`;
  }
  if (Object.values(cells).some(({ length }) => length > LIMITS.textLength)) {
    return `a cell is longer than ${LIMITS.textLength} characters`;
  }
  const assetName = assetNameOf(cells, keys);
  return typeof assetName === 'string' ? assetName : { where, ...assetName, tags, owners, stewards, description };
}

function rowsOf({ file, keys, unused, rows }: Table<Heading>, problems: FileProblem[]): SheetRow[] {
  if (unused.length > 0) {
    problems.push({ kind: 'warning', where: file, message: `these columns are not read: ${listed(unused, 20)}` });
  }
  return rows.flatMap((row) => {
    const { where } = row;
    try {
      const read = readRow(row, keys, (message) => problems.push({ kind: 'warning', where, message }));
      if (typeof read !== 'string') return read ?? [];
      problems.push({ kind: 'error', where, message: read });
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      problems.push({ kind: 'error', where, message: error.message });
    }
    return [];
  });
}

export async function readSheets(paths: string[]): Promise<{ rows: SheetRow[]; problems: FileProblem[] }> {
  const { tables, problems } = await readTables(paths, LAYOUT);
  return { rows: tables.flatMap((table) => rowsOf(table, problems)), problems };
}
