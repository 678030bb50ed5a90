import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { InvalidInput } from '../../base/errors.js';
import { readTextFile, writeAtomically } from '../../base/files.js';
import { packagePath } from '../../base/package-root.js';
import { commandLine } from '../invocation.js';
import { print, printable, style } from '../terminal.js';
import { indent, table } from '../text.js';

export const POLICY_FOLDER = 'policy';
const SCHEMA = 'policy.schema.json';

export function initCommand(): Command {
  return new Command('init')
    .description('write a policy to start from')
    .argument('[folder]', 'where to put it', POLICY_FOLDER)
    .action(init);
}

async function init(folder: string): Promise<void> {
  const file = join(folder, 'policy.yml');
  if (existsSync(file)) throw new InvalidInput(`${file} exists already, and was left as it is.`);
  await writeAtomically(file, await readTextFile(packagePath('examples', 'starter-policy.yml')));
  await writeAtomically(join(folder, SCHEMA), await readTextFile(packagePath(SCHEMA)));
  const step = (verb: string, purpose: string): string[] => [
    style.cyan(commandLine(['policy', verb, ...(folder === POLICY_FOLDER ? [] : [folder])])),
    style.dim(`# ${purpose}`),
  ];
  print([
    `Wrote ${printable(file)}, and beside it a schema for your editor. Edit it, and then:`,
    ...indent(table([step('plan', 'see what it would do'), step('apply', 'make it so')], Infinity)),
  ]);
}
