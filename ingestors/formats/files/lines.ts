import { InvalidInput } from '../../../src/base/errors.js';
import { decode } from './decode.js';

const NEWLINE = 10;

/** The lines of a text, gzipped or not. */
export async function* linesOf(chunks: AsyncIterable<Buffer>, maxLineBytes: number): AsyncGenerator<string> {
  let [pieces, length]: [Buffer[], number] = [[], 0];
  for await (const chunk of decode(chunks)) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...pieces, chunk.subarray(start, end)])
        .toString()
        .replace(/^\ufeff/, '');
      [pieces, length, start] = [[], 0, end + 1];
    }
    pieces.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > maxLineBytes) {
      throw new InvalidInput(`A line is longer than the limit of ${maxLineBytes / 2 ** 20} MB.`);
    }
  }
  yield Buffer.concat(pieces).toString();
}
