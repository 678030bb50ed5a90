// Parses the tokens of one statement into a syntax tree, and retries around the parts that the parser refuses.
import { parse } from '@polyglot-sql/sdk';
import { repaired } from '../repairs/index.js';
import type { Dialect } from '../syntax/dialects.js';
import { withoutFourthParts } from '../syntax/iceberg.js';
import { grammarsOf, type Token } from '../syntax/tokens.js';
import type { Node } from '../syntax/tree.js';
import { withNameQuoted, withoutDeepParts, withoutFaultyExpression, withoutLongestExpression } from './recovery.js';
import { collectReferences } from './references.js';
import { StatementText } from './statement-text.js';

const MOST_RETRIES = 30;
/** Each retry parses the whole statement again, so a long statement gets fewer retries. */
const MOST_TOKENS_TRIED = 100_000;

export function treeOf(tokens: Token[], dialect: Dialect): Node | undefined {
  return parseTokens(repaired(withoutFourthParts(tokens, dialect), dialect), dialect);
}

interface Attempt {
  text: StatementText;
  tree?: Node;
  /** The index of the token at which the parser stopped. */
  fault: number;
  isTooDeep?: boolean;
}

function parseTokens(tokens: Token[], dialect: Dialect): Node | undefined {
  const subqueries: Token[][] = [];
  const most = Math.min(MOST_RETRIES, MOST_TOKENS_TRIED / tokens.length);
  let last: Attempt | undefined = attempt(withoutDeepParts(tokens, subqueries), dialect);
  for (let retries = 0; last && !last.tree && retries < most; retries++) last = nextAttempt(last, dialect);
  if (!last?.tree) return undefined;
  const trees = subqueries.map((subquery) => parseTokens(subquery, dialect));
  return trees.every((each) => each !== undefined) ? collectReferences(last.tree, last.text, trees) : undefined;
}

/** Retries with a keyword quoted as a name if that gets the parser further, or else without the faulty expression. */
function nextAttempt({ text, fault, isTooDeep }: Attempt, dialect: Dialect): Attempt | undefined {
  for (const at of isTooDeep ? [] : [fault, fault - 1]) {
    const tokens = withNameQuoted(text.tokens, at, dialect);
    const next = tokens && attempt(tokens, dialect);
    if (next && (next.tree || next.fault > fault + 1)) return next;
  }
  const tokens = isTooDeep ? withoutLongestExpression(text) : withoutFaultyExpression(text, fault);
  return tokens && attempt(tokens, dialect);
}

/** Tries each grammar of the dialect. If all fail, the fault is that of the grammar which got furthest. */
function attempt(tokens: Token[], dialect: Dialect): Attempt {
  const failed = { text: new StatementText(tokens), fault: 0, isTooDeep: false };
  for (const grammar of grammarsOf(dialect)) {
    const { ast, error, errorStart } = parse(failed.text.sql, grammar);
    if (ast?.length === 1) return { ...failed, tree: ast[0] };
    failed.fault = Math.max(failed.fault, failed.text.tokenAt(errorStart ?? 0));
    failed.isTooDeep ||= /DEPTH_EXCEEDED|call stack/.test(error ?? '');
  }
  return failed;
}
