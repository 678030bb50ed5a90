import { stripVTControlCharacters } from 'node:util';
import { count } from '../base/text.js';
import { style } from './terminal.js';

// One very long cell should not push all other rows apart.
const WIDEST_ALIGNED_CELL = 60;
const conjunction = new Intl.ListFormat('en-GB');

/** Turns the value of an option into that of a GraphQL enum. */
export function upperCase<Text extends string>(text: Text): Uppercase<Text> {
  return text.toUpperCase() as Uppercase<Text>;
}

/** `a, b and c`. */
export function list(items: string[]): string {
  return conjunction.format(items);
}

/** Counts of several things, without the zeros: `14 columns and 9 datasets`. */
export function counts(amounts: Record<string, number>): string {
  const present = Object.entries(amounts).filter(([, amount]) => amount > 0);
  return list(present.map(([noun, amount]) => count(amount, noun)));
}

export function assetCounts({ columns, datasets, jobs }: Record<'columns' | 'datasets' | 'jobs', number>): string {
  return counts({ column: columns, dataset: datasets, job: jobs });
}

/** A line that says how many items were left out, or no line if all were shown. */
export function more(shown: number, total: number | null, remedy: string): string[] {
  return total !== null && total > shown
    ? [style.dim(`… and ${(total - shown).toLocaleString('en')} more ${remedy}`)]
    : [];
}

/** `2026-03-02 02:00:00 UTC`. */
export function time(instant: string): string {
  return `${new Date(instant).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => (line ? `  ${line}` : line));
}

/** A heading over indented lines, or nothing if there are none. */
export function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [style.bold(heading), ...indent(lines)] : [];
}

/** Puts an empty line between blocks, and leaves out those that are empty. */
export function paragraphs(...blocks: string[][]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block));
}

export function table(rows: string[][], widest: number = WIDEST_ALIGNED_CELL): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) {
      widths[index] = Math.max(widths[index] ?? 0, Math.min(widthOf(cell), widest));
    }
  }
  const pad = (cell: string, index: number): string =>
    widths[index] ? cell + ' '.repeat(Math.max(widths[index] - widthOf(cell), 0) + 2) : '';
  return rows.map((row) => row.map(pad).join('').trimEnd());
}

function widthOf(cell: string): number {
  return stripVTControlCharacters(cell).length;
}

/** Values under dim labels. One with several lines has its label once, and one with none is left out. */
export function labelled(rows: Record<string, string | string[] | null | undefined>): string[] {
  return table(
    Object.entries(rows).flatMap(([label, value]) =>
      [value || []].flat().map((line, index) => [index === 0 ? style.dim(label) : '', line]),
    ),
  );
}

/** How an edge's values are computed. The bare name of a column that is copied would say nothing new. */
export function via(expressions: readonly string[]): string {
  const computed = expressions.filter((expression) => /[^\p{L}\p{N}_$."`]/u.test(expression));
  return computed.length > 0 ? style.dim(`via ${computed.join('; ')}`) : '';
}
