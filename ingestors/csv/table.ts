// CSV files as people save them.
import { groupBy } from '../../src/common/collections.js';
import type { FileProblem } from '../files/entries.js';
import { type FileKind, findSources, type Source, unreadable } from '../files/sources.js';
import { findHeader, type Header, type Layout } from './header.js';
import { type CsvRecord, recordsOf } from './records.js';
import { textOf } from './text.js';

export interface Row<Key extends string> {
  /** Such as `tags.csv:12`. */
  where: string;
  /** Trimmed. An empty cell is absent. */
  cells: Partial<Record<Key, string>>;
  /** How many cells it has, and how many of them hold anything, under any heading. */
  width: number;
  filled: number;
}

export interface Table<Key extends string> {
  file: string;
  /** When it was last written. Unknown for a pipe. */
  modified: Date | undefined;
  keys: Set<Key>;
  /** The headings that the layout has no use for. */
  unused: string[];
  rows: Row<Key>[];
}

const CSV_FILES: FileKind = { name: 'CSV', matches: ({ name }) => /\.[ct]sv(?:\.gz)?$/i.test(name) };

/** Not blank, and not a rule of dashes. */
const CONTENT = /[^\s\-+=_:]/;

function commonestWidth(records: readonly CsvRecord[]): number {
  const groups = [...groupBy(records, ({ cells = [] }) => cells.length)];
  return groups.sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? 0;
}

function cellsByKey<Key extends string>(cells: string[], { places }: Header<Key>): Row<Key>['cells'] {
  const byKey: Row<Key>['cells'] = {};
  for (const [key, indexes] of places) {
    const text = indexes
      .map((index) => cells[index] ?? '')
      .join('\n')
      .trim();
    if (text !== '') byKey[key] = text;
  }
  return byKey;
}

async function readTable<Key extends string>(
  source: Source,
  layout: Layout<Key>,
  problems: FileProblem[],
): Promise<Table<Key>> {
  const { text, problems: guesses } = await textOf(source);
  const header = findHeader(text, layout);
  problems.push(...guesses);
  const start = text.split('\n', header.line).join('\n').length + 1;
  const isHeader = (cells: string[]): boolean => header.cells.every((heading, index) => heading === cells[index]);
  const records = recordsOf(text.slice(start), header.delimiter, header.line + 1).filter(
    ({ cells }) => !cells || (cells.some((cell) => CONTENT.test(cell)) && !isHeader(cells)),
  );
  // Some programs end every row with a delimiter. In one row alone, a spare cell means that its cells have shifted.
  const widest = Math.max(header.cells.length, commonestWidth(records));

  const rows: Row<Key>[] = [];
  for (const { line, cells } of records) {
    const where = `${source.name}:${line}`;
    const filled = cells?.filter((cell) => cell.trim() !== '').length ?? 0;
    if (!cells) {
      problems.push({ kind: 'error', where, message: 'a quote is not closed, or text follows it' });
    } else if (filled > 1 && (cells.length > widest || cells.slice(header.cells.length).some(Boolean))) {
      const sizes = `${cells.length} cells, and the header has ${header.cells.length}`;
      const message = `it has ${sizes}. Put quotes around a cell that holds ${JSON.stringify(header.delimiter)}`;
      problems.push({ kind: 'error', where, message });
    } else {
      rows.push({ where, cells: cellsByKey(cells, header), width: cells.length, filled });
    }
  }
  const used = new Set([...header.places.values()].flat());
  const unused = header.cells.filter((heading, index) => heading !== '' && !used.has(index));
  return { file: source.name, modified: source.modified, keys: new Set(header.places.keys()), unused, rows };
}

/** A file or row that cannot be read becomes a problem, and reading goes on. */
export async function readTables<Key extends string>(
  paths: string[],
  layout: Layout<Key>,
): Promise<{ tables: Table<Key>[]; problems: FileProblem[] }> {
  const [tables, problems]: [Table<Key>[], FileProblem[]] = [[], []];
  for (const source of await findSources(paths, CSV_FILES)) {
    if (!('open' in source)) {
      problems.push(source);
      continue;
    }
    try {
      tables.push(await readTable(source, layout, problems));
    } catch (error) {
      problems.push(unreadable(source.name, error));
    }
  }
  return { tables, problems };
}
