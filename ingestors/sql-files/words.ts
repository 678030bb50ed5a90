// What the words of a file's statements tell, where the parser is not asked or has given up.
import { nameAfter, nameAt, targetOf } from '../sql/outline.js';
import { DROPS } from '../sql/script.js';
import type { Statement } from '../sql/statements.js';
import { nameText } from '../sql/tables.js';
import type { Identifier } from '../sql/tree.js';

export const RENAMES = /^ALTER (?:TABLE|VIEW) .* (?:RENAME TO|SWAP WITH) /;
const PLAIN_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_$ -]*$/u;

/** It holds all the rest of its file, which could not be cut into words. */
export function isCutOff({ tokens }: Statement): boolean {
  return tokens.at(-1)?.type === 'UNREADABLE';
}

/** Rows that are spelled out have no lineage, and must not reach the journal. */
export function isData({ outline }: Statement): boolean {
  if (outline.startsWith('COPY ')) return outline.includes(' FROM STDIN ');
  return /^(?:INSERT|REPLACE) .*? VALUES? /.test(outline) && !/ (?:SELECT|UPDATE|@\S*) /.test(outline);
}

/** The tables that a file creates and later drops or renames, in lower case. */
export function scratchTables(statements: readonly Statement[]): Set<string> {
  const [created, gone] = [new Set<string>(), new Set<string>()];
  for (const statement of statements) {
    const dropped = nameAfter(statement, DROPS);
    const name = nameText(dropped ?? targetOf(statement) ?? []).toLowerCase();
    if (statement.outline.startsWith('CREATE ')) {
      created.add(name);
      gone.delete(name);
    } else if (created.has(name) && (dropped || / RENAME TO /.test(statement.outline))) gone.add(name);
  }
  return gone;
}

/** What a statement that could not be followed writes, unless a placeholder is part of the name. */
export function certainTarget(statement: Statement): Identifier[] | undefined {
  const { tokens, outline } = statement;
  // COPY names its source first when it exports.
  const name = /^COPY |^INSERT OVERWRITE (?:LOCAL )?DIRECTORY /.test(outline) ? undefined : targetOf(statement);
  if (!name?.every((part) => PLAIN_NAME.test(part.name))) return undefined;
  const last = name.at(-1)?.name ?? '';
  const end = tokens.findIndex(({ text }, at) => text.split('.').at(-1) === last && tokens[at + 1]?.type !== 'DOT');
  return /^[\s(]/.test(tokens[end + 1]?.source ?? ' ') ? name : undefined;
}

/** The names that stand where a table could. Some are columns or CTEs. */
export function possibleSources(statement: Statement): Identifier[][] {
  return statement.tokens.flatMap(({ word }, at) =>
    /^(?:FROM|JOIN|USING|,)$/.test(word) ? [nameAt(statement, at + 1)] : [],
  );
}

/** How a temporary table is told in any statement that names it. */
export function shortName(name: string): string {
  return name
    .slice(name.lastIndexOf('.') + 1)
    .replace(/^#+/, '')
    .toLowerCase();
}

/** The tables that a statement drops, or gives another name. */
export function removedBy(statement: Statement): Identifier[][] {
  const { outline, tokens } = statement;
  if (RENAMES.test(outline)) return outline.includes(' RENAME TO ') ? [targetOf(statement) ?? []] : [];
  const first = nameAfter(statement, /^DROP (?:MATERIALIZED |EXTERNAL )?(?:TABLE|VIEW) (?:IF EXISTS )?/);
  return first ? [first, ...tokens.flatMap(({ word }, at) => (word === ',' ? [nameAt(statement, at + 1)] : []))] : [];
}
