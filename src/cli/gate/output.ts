import { extname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Check } from '../../client/generated.js';
import { jsonOption, listOption, type OutputOptions } from '../options.js';
import { save } from '../output.js';
import { printableIn, report } from '../terminal.js';
import { markdownOf } from './markdown.js';
import { sarifOf } from './sarif.js';
import { describeCheck } from './text.js';

const FORMS = {
  text: (check: Check) => `${stripVTControlCharacters(describeCheck(printableIn(check)).join('\n'))}\n`,
  json: (check: Check) => `${JSON.stringify(check, null, 2)}\n`,
  markdown: markdownOf,
  sarif: sarifOf,
};

type Form = keyof typeof FORMS;

export interface ReportOptions extends OutputOptions {
  format?: Form;
  out?: string[];
}

const ENDINGS: Record<string, Form> = { '.txt': 'text', '.json': 'json', '.md': 'markdown', '.sarif': 'sarif' };

function formOf(file: string): Form {
  const form = ENDINGS[extname(file.toLowerCase().replace(/\.sarif\.json$/, '.sarif'))];
  if (!form) throw new InvalidArgumentError(`Its name must end in ${Object.keys(ENDINGS).join(', ')}.`);
  return form;
}

export function withReportOptions(command: Command): Command {
  return command
    .addOption(new Option('--format <format>', 'what to print').choices(Object.keys(FORMS)))
    .addOption(jsonOption().conflicts('format'))
    .addOption(
      listOption(
        '-o, --out <file>',
        'also write it to a .md, .sarif, .json or .txt file',
        (file) => formOf(file) && file,
      ),
    );
}

export async function writeCheck(check: Check, { format = 'text', json, out = [] }: ReportOptions): Promise<void> {
  for (const file of out) await save({ out: file }, FORMS[formOf(file)](check), 'the report');
  if (format === 'text') report(check, { json }, describeCheck);
  else await save({}, FORMS[format](check), 'the report');
}
