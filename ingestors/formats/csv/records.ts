import { CsvError, type Options, parse } from 'csv-parse/sync';

export interface CsvRecord {
  /** The line on which the record starts. */
  line: number;
  /** Undefined if a quote is never closed. */
  cells: string[] | undefined;
}

const LINE_FEED = 10;
const OPTIONS: Options = { record_delimiter: '\n', relax_column_count: true, trim: true };

/** The cells of one line, in which a quote that cannot delimit a cell is text, as in `5" disk`. */
export function cellsOfLine(line: string, delimiter: string): string[] | undefined {
  try {
    return parse(line, { ...OPTIONS, delimiter, relax_quotes: true })[0] ?? [];
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

/** A stray quote costs at most its own line, where a lenient parser would let it swallow those that follow. */
export function recordsOf(text: string, delimiter: string, firstLine: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  let line = firstLine;
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    const startLine = line;
    let taken = 0;
    try {
      parse(rest, {
        ...OPTIONS,
        delimiter,
        on_record: (cells: string[], { bytes, lines }) => {
          records.push({ line, cells });
          [taken, line] = [bytes, startLine + lines];
          return null;
        },
      });
      break;
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      const end = rest.indexOf(LINE_FEED, taken) + 1 || rest.length;
      records.push({ line: line++, cells: cellsOfLine(rest.toString('utf8', taken, end), delimiter) });
      rest = rest.subarray(end);
    }
  }
  return records;
}
