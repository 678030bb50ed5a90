import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../../../base/errors.js';
import { spawnJava } from './java.js';

export function passwordFile(home: string): string {
  return join(home, 'password');
}

/** The password of the Neo4j in `home`, generated before its first start. */
export async function ensurePassword(distribution: string, home: string): Promise<string> {
  const file = passwordFile(home);
  if (existsSync(file)) return (await readFile(file, 'utf8')).trim();
  if (existsSync(join(home, 'data', 'databases', 'system'))) {
    throw new SetupError(`${file} is missing, and the graph beside it cannot be opened without it. Put it back.`);
  }

  const password = randomBytes(24).toString('hex');
  await setInitialPassword(distribution, home, password);
  // Written last and whole, so that a start that is interrupted before this point just begins again.
  await writeFile(`${file}.new`, `${password}\n`, { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
  return password;
}

async function setInitialPassword(distribution: string, home: string, password: string): Promise<void> {
  // Java reads arguments from a file, which keeps the password out of the process list.
  const argumentFile = join(home, 'arguments');
  await writeFile(argumentFile, `org.neo4j.cli.AdminTool dbms set-initial-password ${password}\n`, { mode: 0o600 });
  const tool = spawnJava(distribution, [`@${argumentFile}`], { NEO4J_HOME: home, NEO4J_CONF: join(home, 'conf') });
  const succeeded = await tool.ended;
  await rm(argumentFile);
  if (!succeeded) {
    throw new SetupError(
      `Could not set the password of the embedded Neo4j:\n${tool.output().replaceAll(password, '…')}\n` +
        `If the files in ${distribution} are damaged, delete that folder to have them fetched again.`,
    );
  }
}
