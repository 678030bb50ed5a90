import { stringify } from 'csv-stringify/sync';

export type Cell = string | number | undefined;

/** A cell that a spreadsheet would take for a formula starts with `'`. Excel needs a BOM to read anything but ASCII. */
export function csvOf(columns: readonly string[], rows: readonly Record<string, Cell>[]): string {
  const text = stringify([...rows], {
    header: true,
    columns: [...columns],
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\n\r;\t]/,
  });
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}
