// What can be told of a statement from its words, without parsing it.
import type { Statement } from './statements.js';
import { type Identifier, identifier, split } from './tree.js';

const MOVES_NOTHING =
  /^(?:ABORT|ANALY[SZ]E|BEGIN|CHECKPOINT|CLUSTER|COMMENT|COMMIT|DEALLOCATE|DELETE|DESC|DESCRIBE|DISCARD|DROP|END|EXPLAIN|GO|GRANT|INSTALL|LISTEN|LOCK|MSCK|NOTIFY|OPTIMIZE|PRAGMA|PRINT|REFRESH|REINDEX|RELEASE|RESET|REVOKE|ROLLBACK|SAVEPOINT|SHOW|START|TRUNCATE|UNCACHE|UNLOCK|UNSET|USE|VACUUM) /;
const MOVES_ROWS = /(?:^| )(?:SELECT|INSERT|MERGE|UPDATE \S+ (?:\S+ )*?SET) /;
const ABOUT_TABLE =
  /^(?:CREATE|ALTER) (?:(?!FUNCTION|PROCEDURE|TRIGGER|INDEX|TYPE|POLICY|RULE|TASK|PUBLICATION|STREAM|DEFAULT|ON |AS )\S+ ){0,12}?(?:TABLE|VIEW) (?:IF (?:NOT )?EXISTS )?(?:ONLY )?/;

/** Whether it certainly puts no rows anywhere, and defines no table. */
export function isHarmless({ outline }: Statement): boolean {
  if (/^(?:SET|DECLARE) /.test(outline)) return !outline.includes(' SELECT ');
  if (/^(?:CREATE|ALTER) /.test(outline)) return !ABOUT_TABLE.test(outline);
  if (/^(?:BEGIN|END|EXPLAIN ANALY[SZ]E) /.test(outline)) return !MOVES_ROWS.test(outline);
  return MOVES_NOTHING.test(outline) && !/ OUTPUT .* INTO /.test(outline);
}

/** Whether a statement about a table leaves its rows alone. */
export function onlyDefines({ outline }: Statement): boolean {
  return ABOUT_TABLE.test(outline) && !/ (?:SELECT|CLONE|SWAP|EXCHANGE|APPEND|AS TABLE|RENAME TO) /.test(outline);
}

/** The dotted name that starts at a token. */
export function nameAt({ tokens }: Statement, start: number): Identifier[] {
  const parts: Identifier[] = [];
  for (let at = start; at === start || tokens[at - 1]?.type === 'DOT'; at += 2) {
    const token = tokens[at];
    if (token) parts.push(...split(identifier(token.text, token.type === 'QUOTED_IDENTIFIER')));
  }
  return parts;
}

/** The name that follows the words that a pattern matches. */
export function nameAfter(statement: Statement, pattern: RegExp): Identifier[] | undefined {
  const words = pattern.exec(statement.outline)?.[0];
  return words === undefined ? undefined : nameAt(statement, words.split(' ').length - 1);
}

/** The table that it creates or fills. */
export function targetOf(statement: Statement): Identifier[] | undefined {
  return (
    nameAfter(statement, ABOUT_TABLE) ??
    nameAfter(statement, /^(?:INSERT|MERGE|UPDATE|REPLACE|COPY) (?:(?:IGNORE|OVERWRITE|INTO|TABLE|ONLY) )*/)
  );
}

/** Every name in it, whether of a table or not. */
export function namesIn(statement: Statement): Identifier[][] {
  return statement.tokens.flatMap(({ type }, index, tokens) =>
    type !== 'DOT' && tokens[index - 1]?.type !== 'DOT' ? [nameAt(statement, index)] : [],
  );
}
