// Repairs the forms of `*` that the parser lacks.
import { spansOf } from '../syntax/expression-spans.js';
import { closing, outlineOf, syntheticTokens, type Token } from '../syntax/tokens.js';

export const STAR_SOURCE = '_headwater_source';
export const STAR_FILTER = '_headwater_name';

/**
 * The parser has neither `* ILIKE 'a%'` nor `f(x).* EXCEPT (a)`. So the pattern or the struct is moved into the star's
 * REPLACE list, under a name that `queries/stars.ts` recognises.
 */
export function modifiedStars(tokens: Token[]): Token[] {
  let result = tokens;
  for (let at = tokens.length - 2; at > 0; at--) {
    if (result[at]?.word !== '*') continue;
    const after = outlineOf(result.slice(at + 1, at + 5));
    const testLength = /^(?:NOT )?(?:I?LIKE|SIMILAR TO) '/.exec(after)?.[0].split(' ').length;
    const isOfValue =
      /^[)\]] \. $/.test(outlineOf(result.slice(at - 2, at))) &&
      /^(?:EXCEPT|EXCLUDE|REPLACE) \( (?!SELECT)/.test(after);
    const start = isOfValue ? spansOf(result)[at]?.start : undefined;
    if (testLength !== undefined) {
      const pattern = result.slice(at + 1, at + 1 + testLength);
      const test = [...syntheticTokens(STAR_FILTER), ...pattern, ...syntheticTokens(`AS ${STAR_FILTER}`)];
      result = [...result.slice(0, at + 1), ...withReplacement(result.slice(at + 1 + testLength), test)];
    } else if (start !== undefined) {
      const source = [...result.slice(start, at - 1), ...syntheticTokens(`AS ${STAR_SOURCE}`)];
      result = [...result.slice(0, start), ...syntheticTokens('*'), ...withReplacement(result.slice(at + 1), source)];
    }
  }
  return result;
}

/** Adds an item to the REPLACE list of a star. `tokens` are all that follow the star. */
function withReplacement(tokens: readonly Token[], replacement: readonly Token[]): Token[] {
  const at = /^(?:EXCEPT|EXCLUDE) \( (?!SELECT)/.test(outlineOf(tokens.slice(0, 3))) ? closing(tokens, 1) + 1 : 0;
  const joinsOthers = tokens[at]?.word === 'REPLACE' && tokens[at + 1]?.word === '(';
  const list = [...syntheticTokens('REPLACE ('), ...replacement, ...syntheticTokens(joinsOthers ? ',' : ')')];
  return [...tokens.slice(0, at), ...list, ...tokens.slice(joinsOthers ? at + 2 : at)];
}
