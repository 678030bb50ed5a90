// One statement as a syntax tree.
import { parse } from '@polyglot-sql/sdk';
import type { Dialect } from './dialects.js';
import { withoutFourthParts } from './iceberg.js';
import { repaired } from './repairs.js';
import { grammarsOf, type Token } from './tokens.js';
import type { Node } from './tree.js';

export function treeOf({ tokens }: { tokens: Token[] }, dialect: Dialect): Node | undefined {
  const text = repaired(withoutFourthParts(tokens, dialect))
    .map(({ source }) => source)
    .join('');
  for (const grammar of grammarsOf(dialect)) {
    const [tree, ...more] = parse(text, grammar).ast ?? [];
    if (tree && more.length === 0) return tree;
  }
  return undefined;
}
