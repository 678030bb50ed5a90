// Rewrites options of writing statements that the parser refuses, and that do not affect lineage.
import type { Dialect } from '../syntax/dialects.js';
import { closing, splitAtCommas, type Token } from '../syntax/tokens.js';
import { inside, joined, nameEnd, outermost, type Statement, statementOf, wordAt } from '../syntax/words.js';

const JOIN_WORDS = /^(?:INNER|LEFT|RIGHT|JOIN|STRAIGHT_JOIN|,)$/;

/** MySQL allows `CREATE TABLE t ENGINE=… SELECT …`. This drops the options, and adds the AS that the parser needs. */
function withAsBeforeQuery(tokens: Token[]): Token[] {
  const table = outermost(tokens, /^TABLE$/);
  const name = nameEnd(tokens, table + (wordAt(tokens, table + 1) === 'IF' ? 4 : 1));
  const head = wordAt(tokens, name) === '(' ? closing(tokens, name) + 1 : name;
  const query = outermost(tokens, /^(?:SELECT|WITH)$/, head);
  return query < tokens.length ? joined(tokens.slice(0, head), 'AS', tokens.slice(query)) : tokens;
}

/** Rewrites `USING (id)` in the joins of an UPDATE as an ON condition against the first table. */
function withJoinConditions(tokens: Token[]): Token[] {
  const [set, first] = [outermost(tokens, /^SET$/), outermost(tokens, JOIN_WORDS) - 1];
  const using = outermost(tokens, /^USING$/);
  if (using > set) return tokens;
  const [left, right] = [tokens.slice(first, first + 1), tokens.slice(using - 1, using)];
  const keys = splitAtCommas(inside(tokens, using + 1));
  const condition = keys.flatMap((key, at) => joined(at === 0 ? 'ON' : 'AND', left, '.', key, '=', right, '.', key));
  return withJoinConditions(joined(tokens.slice(0, using), condition, tokens.slice(closing(tokens, using + 1) + 1)));
}

function rewritten({ tokens, outline }: Statement, { name }: Dialect): Token[] | undefined {
  const cut = (start: number, end: number): Token[] => joined(tokens.slice(0, start), tokens.slice(end));
  if (tokens[1]?.source.trim().startsWith('/*+') && tokens[1].source.endsWith('*/') && !outline.startsWith('SELECT ')) {
    return cut(1, 2);
  }
  if (name === 'oracle' && outline.startsWith('CREATE GLOBAL TEMPORARY ')) return cut(1, 2);
  if (name === 'mysql' && /^CREATE (?:TEMPORARY )?TABLE .* SELECT /.test(outline)) return withAsBeforeQuery(tokens);
  if (name === 'mysql' && /^UPDATE .* USING \( .* SET /.test(outline)) return withJoinConditions(tokens);
  if (!/^CREATE (?:\S+ ){0,3}DYNAMIC TABLE .* COMMENT ' /.test(outline)) return undefined;
  const query = outermost(tokens, /^AS$/);
  const isComment = (at: number): boolean =>
    at < query && wordAt(tokens, at) === 'COMMENT' && wordAt(tokens, at + 1) === "'";
  return tokens.filter((_, at) => !isComment(at) && !isComment(at - 1));
}

export function withoutOptions(statement: Statement, dialect: Dialect): Statement {
  const tokens = rewritten(statement, dialect);
  return tokens ? statementOf(tokens) : statement;
}
