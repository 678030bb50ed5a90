// One statement as a syntax tree.
import { parse } from '@polyglot-sql/sdk';
import type { Dialect } from './dialects.js';
import { withoutFourthParts } from './iceberg.js';
import { takeInventory } from './inventory.js';
import { withoutDeepParts, withoutFaultyExpression, withoutLongestExpression } from './recovery.js';
import { repaired } from './repairs/index.js';
import { StatementText } from './statement-text.js';
import { grammarsOf, type Token } from './tokens.js';
import type { Node } from './tree.js';

const MOST_ATTEMPTS = 30;
/** Each attempt parses the whole statement again, so a long one gets fewer. */
const MOST_TOKENS_TRIED = 200_000;

export function treeOf({ tokens }: { tokens: Token[] }, dialect: Dialect): Node | undefined {
  return parseTokens(repaired(withoutFourthParts(tokens, dialect), dialect), dialect);
}

function parseTokens(given: Token[], dialect: Dialect): Node | undefined {
  const subqueries: Token[][] = [];
  let tokens: Token[] | undefined = withoutDeepParts(given, subqueries);
  for (let attempt = 0; tokens && attempt < MOST_ATTEMPTS && attempt * given.length <= MOST_TOKENS_TRIED; attempt++) {
    const text: StatementText = new StatementText(tokens);
    const { tree, offset, isTooDeep } = parseText(text.sql, dialect);
    if (tree) {
      const trees = subqueries.map((subquery) => parseTokens(subquery, dialect));
      return trees.every((each) => each !== undefined) ? takeInventory(tree, text, trees) : undefined;
    }
    tokens = isTooDeep ? withoutLongestExpression(text) : withoutFaultyExpression(text, text.tokenAt(offset));
  }
  return undefined;
}

/** Where several grammars are tried, the fault is that of the one which came furthest. */
function parseText(sql: string, dialect: Dialect): { tree?: Node; offset: number; isTooDeep?: boolean } {
  const fault = { offset: 0, isTooDeep: false };
  for (const grammar of grammarsOf(dialect)) {
    const { ast, error, errorStart } = parse(sql, grammar);
    if (ast?.length === 1) return { tree: ast[0], offset: 0 };
    fault.offset = Math.max(fault.offset, errorStart ?? 0);
    fault.isTooDeep ||= /DEPTH_EXCEEDED|call stack/.test(error ?? '');
  }
  return fault;
}
