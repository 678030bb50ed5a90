import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Option } from 'commander';
import { writeAtomically } from '../base/files.js';
import { notify } from './terminal.js';

export interface FileOptions<Format extends string = string> {
  out?: string;
  format?: Format;
}

export function outOption(): Option {
  return new Option('-o, --out <file>', 'where to write it (default: standard output)');
}

export function formatOption(formats: readonly string[]): Option {
  return new Option('--format <format>', `the form (default: by the file's name, else ${formats[0]})`).choices(formats);
}

/** `report.html` is html, and `x.prov.json` is prov. */
export function formatOf<Format extends string>(
  { out = '', format }: FileOptions<Format>,
  formats: readonly Format[],
): Format {
  const ending = extname(out.toLowerCase().replace(/\.json$/, ''))
    .slice(1)
    .replace(/^htm$/, 'html');
  return format ?? formats.find((known) => known === ending) ?? (formats[0] as Format);
}

/** `what` is for the message, such as `the proof`. */
export async function save({ out }: FileOptions, content: string | AsyncIterable<Buffer>, what: string): Promise<void> {
  if (out === undefined || out === '-') return pipeline(Readable.from(content), process.stdout, { end: false });
  await writeAtomically(out, content);
  notify(`Wrote ${what} to ${out}.`);
}
