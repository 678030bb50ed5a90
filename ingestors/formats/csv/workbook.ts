// The sheets of an .xlsx workbook, as text.
import { strFromU8, unzipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { InvalidInput, messageOf } from '../../../src/base/errors.js';
import { MAX_MEGABYTES } from './text.js';

export interface Sheet {
  name: string;
  /** The first is the sheet's row 1. */
  rows: string[][];
}

const MERGED = /<(?:\w+:)?mergeCell\s[^>]*?ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g;
const ERROR_CELL = /<(?:\w+:)?c\s(?=[^>]*?\bt="e")[^>]*?\br="([A-Z]+)(\d+)"[^>]*>[^#]*(#[^<]*)/g;

/** The XML of each sheet, in the workbook's order. */
function sheetXmlOf(bytes: Buffer): string[] {
  let size = 0;
  const files = unzipSync(bytes, {
    filter({ name, originalSize }) {
      size += originalSize;
      if (size > MAX_MEGABYTES * 2 ** 20) throw new InvalidInput(`it is larger than ${MAX_MEGABYTES} MB: split it`);
      return /^xl\/.*\.(?:xml|rels)$/.test(name);
    },
  });
  if (!files['xl/workbook.xml']) {
    throw new InvalidInput('it is a zip archive, and no .xlsx workbook: unpack it, or save it as .xlsx or CSV');
  }
  const textOf = (path: string): string => strFromU8(files[path] ?? new Uint8Array());
  const links = textOf('xl/_rels/workbook.xml.rels').split('<');
  return [...textOf('xl/workbook.xml').matchAll(/<(?:\w+:)?sheet\s[^>]*?:id="([^"]+)"/g)].map(([, id]) => {
    const link = links.find((one) => one.includes(`Id="${id}"`)) ?? '';
    return textOf(`xl/${/Target="(?:\/xl\/)?([^"]+)"/.exec(link)?.[1]}`);
  });
}

function columnAt(letters: string): number {
  return letters.split('').reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** The library leaves a failed formula blank, and all but the first row of a merged cell. Either would drop a tag unseen. */
function fillBlanks(rows: string[][], xml: string): void {
  for (const [, letters = '', line, error = ''] of xml.matchAll(ERROR_CELL)) {
    rows[Number(line) - 1]?.splice(columnAt(letters), 1, error);
  }
  for (const [, letters = '', first, last] of xml.matchAll(MERGED)) {
    const [column, merged] = [columnAt(letters), rows.slice(Number(first) - 1, Number(last))];
    for (const row of merged) row[column] = merged[0]?.[column] ?? '';
  }
}

function textIn(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString().replace('T00:00:00.000Z', '');
  return ['string', 'number', 'boolean'].includes(typeof cell) ? String(cell).replace(/\r\n?/g, '\n').trim() : '';
}

export async function sheetsOf(bytes: Buffer): Promise<Sheet[]> {
  try {
    const sources = sheetXmlOf(bytes);
    return (await readWorkbook(bytes)).map(({ sheet: name, data }, index) => {
      const rows = data.map((row) => row.map(textIn));
      fillBlanks(rows, sources[index] ?? '');
      return { name, rows };
    });
  } catch (error) {
    throw error instanceof InvalidInput ? error : new InvalidInput(`it is a damaged workbook: ${messageOf(error)}`);
  }
}
