// Keeps the text that the parser was given, so that a node of the tree can be traced back to its tokens.
import { type ExpressionSpan, spansOf } from '../syntax/expression-spans.js';
import type { Token } from '../syntax/tokens.js';
import { Annotation, bodyOf, membersOf, type Node, nodesIn, pathOf } from '../syntax/tree.js';
import { sourceOf } from '../syntax/words.js';

const LONGEST_EXPRESSION = 2000;
const SPACE_AND_COMMENTS = /^(?:\s|--.*|\/\*[^]*?\*\/)+/;

export class StatementText {
  readonly sql: string;
  /** Where each token ends, in code points, as the parser counts. */
  private readonly ends: number[] = [];
  private spans?: (ExpressionSpan | undefined)[];

  constructor(readonly tokens: Token[]) {
    this.sql = sourceOf(tokens);
    const isPlain = !/[\uD800-\uDBFF]/.test(this.sql);
    let end = 0;
    for (const { source } of tokens) this.ends.push((end += isPlain ? source.length : Array.from(source).length));
  }

  /** The index of the token that has the character at an offset. */
  tokenAt(offset: number): number {
    let [low, high] = [0, this.ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.ends[middle] as number) > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The innermost expression that includes the tokens from index `first` to `last`. */
  spanAround(first: number, last: number = first): ExpressionSpan | undefined {
    this.spans ??= spansOf(this.tokens);
    let expression = this.spans[first];
    while (expression && last >= expression.end) expression = expression.parent;
    return expression;
  }
}

/** For each column, star, table and parameter, the text that it was parsed from. */
export const sourceTexts = new Annotation<StatementText>();

function referencesIn(node: Node, found: Node[] = []): Node[] {
  if (sourceTexts.of(node)) found.push(node);
  else for (const child of nodesIn(membersOf(node))) referencesIn(child, found);
  return found;
}

function offsetOf(reference: Node): number | undefined {
  const { span, name } = membersOf(reference) as { span?: { start: number }; name?: { span?: { start: number } } };
  return (span ?? name?.span)?.start;
}

/** An expression as it was written, without its alias, its comments and its line breaks. */
export function expressionText(node: Node): string | undefined {
  const path = pathOf(bodyOf(node, 'alias')?.this ?? node);
  if (path && !path.some(({ quoted }) => quoted)) return path.map(({ name }) => name).join('.');
  const references = referencesIn(node);
  const text = references[0] && sourceTexts.of(references[0]);
  // Deeply nested parts were parsed separately, so no single text has the whole expression.
  if (references.some((reference) => sourceTexts.of(reference) !== text)) return undefined;
  const places = references.flatMap((reference) => offsetOf(reference) ?? []).sort((a, b) => a - b);
  if (!text || places[0] === undefined) return undefined;
  const first = text.tokenAt(places[0]);
  const expression = text.spanAround(first, text.tokenAt(places.at(-1) as number));
  if (!expression) return undefined;
  const tokens = withoutName(text.tokens.slice(expression.start, expression.end), first - expression.start, node);
  const words = tokens.map(({ source, shown = source }) => shown.replace(SPACE_AND_COMMENTS, ' ').trimEnd());
  // A long expression is cut between tokens, since erasure could not find half of a literal.
  let length = 0;
  const kept = words.filter((word) => (length += word.length) <= LONGEST_EXPRESSION);
  return `${kept.join('').trim()}${kept.length < words.length ? ' …' : ''}`;
}

/** Strips the result's name: `a =`, `a:`, `AS a` or a bare alias. `first` is the index of the first column read. */
function withoutName(tokens: Token[], first: number, node: Node): Token[] {
  let sign = 1;
  while (tokens[sign]?.word === '.') sign += 2;
  if (sign < first && tokens[0]?.type !== 'NUMBER' && /^[=:]$/.test(tokens[sign]?.word ?? '')) {
    return tokens.slice(sign + 1);
  }
  const alias = bodyOf(node, 'alias');
  const list = alias?.column_aliases.length ? tokens.findLastIndex(({ word }) => word === '(') : tokens.length - 1;
  if (tokens[list - 1]?.word === 'AS') return tokens.slice(0, list - 1);
  return alias ? tokens.slice(0, list) : tokens;
}
