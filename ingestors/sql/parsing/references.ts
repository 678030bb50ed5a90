// Lists the references in a freshly parsed tree. `queries/unvisited.ts` later checks that each was visited.

import type { Token } from '../syntax/tokens.js';
import { Annotation, type Body, bodyOf, isMetadata, isNode, isQuery, kindOf, type Node } from '../syntax/tree.js';
import { SUBQUERY } from './recovery.js';
import { type StatementText, sourceTexts } from './statement-text.js';

const REFERENCES = new Set(['column', 'star', 'table', 'parameter']);
/** A word counts as a name only where an operand can stand. NAME in `UNION BY NAME SELECT` is a keyword. */
const BEFORE_OPERAND = /^(?:(?!::)[^\w'")]+|SELECT|DISTINCT|THEN|ELSE|FROM|JOIN)$/;
const AFTER_OPERAND = /^(?:[^\w'"(]+|AS|FROM|WHEN|ELSE|END|WHERE|ON)$/;

/** Also puts `subqueries`, which were too deep and were parsed separately, back in place of their stand-in calls. */
export function collectReferences(tree: Node, text: StatementText, subqueries: readonly Node[]): Node {
  const whole: References = { nodes: [], dropped: [] };
  const all = [whole];
  const words = new Set<string>();

  function walk(part: object, list: References, inQuery: boolean): void {
    if (Array.isArray(part) || !isNode(part)) return walkMembers(part, list, inQuery);
    const subquery = subqueries.length > 0 && subqueries[subqueryIndexOf(part) ?? -1];
    if (subquery) {
      Reflect.deleteProperty(part, 'select');
      Object.assign(part, subquery);
      return;
    }
    if (REFERENCES.has(kindOf(part))) {
      list.nodes.push(part);
      sourceTexts.set(part, text);
    }
    if (inQuery || !isQuery(part)) return walkMembers(part, list, inQuery);
    const own = part === tree ? whole : { nodes: [], dropped: [] };
    all.push(own);
    referenceLists.set(part, own);
    walkMembers(part, own, true);
  }

  function walkMembers(part: object, list: References, inQuery: boolean): void {
    for (const key in part) {
      const member = (part as Record<string, unknown>)[key];
      if (typeof member === 'string') words.add(member);
      else if (typeof member === 'object' && member !== null && !isMetadata(key)) walk(member, list, inQuery);
    }
  }

  referenceLists.set(tree, whole);
  walk(tree, whole, false);
  const dropped = droppedNames(text, words);
  for (const list of all) list.dropped = dropped;
  return tree;
}

function subqueryIndexOf(node: Node): number | undefined {
  const call = bodyOf(bodyOf(node, 'select')?.expressions[0], 'function');
  return call?.name === SUBQUERY ? Number((bodyOf(call.args[0], 'literal') as Body<'literal'>).value) : undefined;
}

/** Finds the names in queries and expressions that the parser left out of the tree, except functions and types. */
function droppedNames(text: StatementText, words: ReadonlySet<string>): References['dropped'] {
  const { tokens } = text;
  const select = tokens.findIndex(({ word }) => word === 'SELECT');
  const firstQuery = select < 0 ? tokens.length : select;
  const absent = tokens.filter((token, at) => {
    const isName = (token.type === 'VAR' || token.type === 'QUOTED_IDENTIFIER') && token.line > 0;
    if (!isName || words.has(token.text)) return false;
    const isOperand =
      BEFORE_OPERAND.test(tokens[at - 1]?.word ?? '') && AFTER_OPERAND.test(tokens[at + 1]?.word ?? ')');
    return isOperand && (at > firstQuery || !!text.spanAround(at));
  });
  if (absent.length === 0) return absent;
  const piecesOf = (name: string): string[] => name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const pieces = new Set([...words].flatMap(piecesOf));
  return absent.filter((token) => piecesOf(token.text).some((piece) => !pieces.has(piece)));
}

/** The references that must be visited in one query, or in the parts of a statement outside its queries. */
export interface References {
  /** The nodes of columns, stars, tables and parameters. */
  nodes: Node[];
  /** The names in the SQL text that the parser left out of the tree. */
  dropped: Token[];
}

export const referenceLists = new Annotation<References>();
