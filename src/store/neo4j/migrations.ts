import { readdirSync } from 'node:fs';
import { Neo4jError } from 'neo4j-driver';
import { required } from '../../base/collections.js';
import { SetupError, Unavailable } from '../../base/errors.js';
import { packagePath } from '../../base/package-root.js';
import { retry, TryAgain } from '../../base/retry.js';
import type { Cypher } from './database.js';
import { type Statement, statement } from './statements.js';

const INSPECT = statement<{ release: string; format: number | null; foreign: boolean }>('store/neo4j/inspect');
const SET_FORMAT = statement('store/neo4j/set-format');
const AWAIT_INDEXES = statement('store/neo4j/await-indexes');

/** Migration N brings a store to format N. Its statements must be safe to run twice, since a crash may come between them. */
const MIGRATIONS: Statement[][] = readdirSync(packagePath('cypher/store/neo4j/migrations'))
  .sort()
  .map((file) => {
    const whole = statement(`store/neo4j/migrations/${file.replace(/\.cypher$/, '')}`);
    return whole.text
      .split(/;\s*\n/)
      .filter((part) => part.trim() !== '')
      .map((part) => ({ ...whole, text: part }));
  });

const MOST_TRIES = 12;

export const STORE_FORMAT: number = MIGRATIONS.length;

function isSupported(release: string): boolean {
  const [major = 0, minor = 0] = release.split('.').map((part) => Number.parseInt(part, 10));
  return major > 5 || (major === 5 && minor >= 26);
}

/** `IF NOT EXISTS` does not cover what another server is making at the same moment. */
function isClash(error: unknown): boolean {
  const fault = error instanceof Unavailable ? error.cause : error;
  return fault instanceof Neo4jError && /\.Schema\.|DeadlockDetected/.test(fault.code);
}

async function runStep(database: Cypher, step: Statement): Promise<void> {
  await retry({ attempts: MOST_TRIES, stepSeconds: 0 }, (attempt) =>
    database.run(step).catch((error: unknown) => {
      throw isClash(error) ? new TryAgain('a clash', { error, seconds: Math.random() * 0.2 * attempt }) : error;
    }),
  );
}

export async function migrate(database: Cypher): Promise<void> {
  const { release, format, foreign } = required((await database.run(INSPECT))[0], 'a release number');
  if (!isSupported(release)) throw new SetupError(`Headwater needs Neo4j 5.26 or newer, and this is ${release}.`);
  if (format === null && foreign) {
    throw new SetupError(
      'This Neo4j database holds nodes of another application under labels that Headwater uses, such as Asset, Job or Record. Give Headwater a database of its own (NEO4J_DATABASE).',
    );
  }
  if ((format ?? 0) > STORE_FORMAT) {
    throw new SetupError(
      `This store has format ${format}, and this release of Headwater reads formats up to ${STORE_FORMAT}. Upgrade Headwater; the store was not changed.`,
    );
  }
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < (format ?? 0)) continue;
    for (const step of statements) await runStep(database, step);
    await database.run(SET_FORMAT, { format: index + 1 });
  }
  await runStep(database, AWAIT_INDEXES);
}
