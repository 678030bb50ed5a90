// Rewrites valid SQL that the parser refuses or misreads as SQL with the same lineage.
import type { Dialect } from '../syntax/dialects.js';
import type { Token } from '../syntax/tokens.js';
import { EXPRESSION_REPAIRS } from './expressions.js';
import { withoutPipes } from './pipes.js';
import type { Repair } from './repair.js';
import { closedOperands, SET_OPERATORS, shortChains } from './set-operations.js';
import { SOURCE_REPAIRS } from './sources.js';
import { modifiedStars } from './stars.js';
import { insertInto, rowAssignments, tableAsQuery, viewAsCreate } from './statements.js';

const REPAIRS: Repair[] = [
  [['|>'], withoutPipes],
  [['INSERT'], insertInto],
  [['TABLE'], tableAsQuery],
  [['SET'], rowAssignments],
  [['*'], modifiedStars],
  ...EXPRESSION_REPAIRS,
  ...SOURCE_REPAIRS,
  [['UNION'], shortChains],
  [[...SET_OPERATORS], closedOperands],
  [['VIEW'], viewAsCreate],
];

export function repaired(tokens: Token[], dialect: Dialect): Token[] {
  const words = new Set(tokens.map(({ word }) => word));
  const needed = REPAIRS.filter(([triggers]) => triggers.some((word) => words.has(word)));
  return needed.reduce((each, [, repair]) => repair(each, dialect), tokens);
}
