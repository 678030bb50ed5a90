// Statements that the parser refuses or misreads.
import { closing, depthChange, outlineOf, splitAtCommas, syntheticTokens, type Token } from '../syntax/tokens.js';
import { inside } from '../syntax/words.js';
import { SET_OPERATORS } from './set-operations.js';

const MOST_COPIED_TOKENS = 200_000;
const VIEW = /^(?:CREATE|ALTER) (?:(?!AS |TABLE )\S+ ){0,12}?VIEW /;
const VIEW_OPTION = / WITH (?:(?:LOCAL |CASCADED )?CHECK OPTION|READ ONLY|(?:NO )?DATA|NO SCHEMA BINDING) $/;

export function insertInto(tokens: Token[]): Token[] {
  const [first, ...others] = tokens;
  const lacksInto = /^INSERT (?!INTO|OVERWRITE|ALL|FIRST|IGNORE|OR|WHEN|(?:LOW|HIGH)_PRIORITY|DELAYED)\b|^INSERT " /;
  return first && lacksInto.test(outlineOf(tokens.slice(0, 2)))
    ? [first, ...syntheticTokens('INTO'), ...others]
    : tokens;
}

/** `AS TABLE t` is `AS SELECT * FROM t`. */
export function tableAsQuery(tokens: Token[]): Token[] {
  const follows = (before: string = ''): boolean =>
    SET_OPERATORS.has(before) ||
    before === '(' ||
    before === 'ALL' ||
    (before === 'AS' && tokens[0]?.word === 'CREATE');
  // After the name of a function, `(TABLE t` passes the table to it.
  const isQuery = (at: number): boolean =>
    tokens[at + 1]?.word !== '(' &&
    (at === 0 || (follows(tokens[at - 1]?.word) && !(tokens[at - 1]?.word === '(' && tokens[at - 2]?.type === 'VAR')));
  return tokens.flatMap((token, at) =>
    token.word === 'TABLE' && isQuery(at) ? syntheticTokens('SELECT * FROM') : token,
  );
}

/** `SET (a, b) = (x, y)` is `SET a = x, b = y`. */
export function rowAssignments(tokens: Token[]): Token[] {
  const pieces: Token[][] = [];
  let setDepth: number | undefined;
  for (let at = 0, depth = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const startsItem = depth === setDepth && token.word === '(' && /^(?:SET|,)$/.test(tokens[at - 1]?.word ?? '');
    const namesEnd = startsItem ? closing(tokens, at) : at;
    const valuesStart = namesEnd + (tokens[namesEnd + 2]?.word === 'ROW' ? 3 : 2);
    if (startsItem && tokens[namesEnd + 1]?.word === '=' && tokens[valuesStart]?.word === '(') {
      const end = closing(tokens, valuesStart);
      const assignments = assignmentsOf(splitAtCommas(inside(tokens, at)), inside(tokens, valuesStart));
      pieces.push(assignments ?? tokens.slice(at, end + 1));
      at = end;
      continue;
    }
    if (token.word === 'SET' && at > 0) setDepth = depth;
    depth += depthChange(token);
    pieces.push([token]);
  }
  return pieces.flat();
}

function assignmentsOf(names: Token[][], right: Token[]): Token[] | undefined {
  const isQuery = /^(?:SELECT|WITH)$/.test(right[0]?.word ?? '');
  if (isQuery && names.length * right.length > MOST_COPIED_TOKENS) return undefined;
  const columns = names.map((_, index) => `_${index}`);
  const values = isQuery
    ? columns.map((column) => [
        ...syntheticTokens(`( SELECT ${column} FROM (`),
        ...right,
        ...syntheticTokens(`) _row ( ${columns.join(' , ')} ) )`),
      ])
    : splitAtCommas(right);
  if (values.length !== names.length) return undefined;
  const list = names.flatMap((name, index) => [
    ...syntheticTokens(','),
    ...name,
    ...syntheticTokens('='),
    ...(values[index] ?? []),
  ]);
  // Adds spaces at both ends, since the removed parentheses may have been all that separated two words.
  return list.slice(1).map((token, at, all) => {
    const source = `${at === 0 ? ' ' : ''}${token.source}${at === all.length - 1 ? ' ' : ''}`;
    return { ...token, source };
  });
}

/** Rewrites ALTER VIEW … AS as CREATE VIEW, drops the view's options, and wraps a union or VALUES in a SELECT. */
export function viewAsCreate(tokens: Token[]): Token[] {
  const outline = outlineOf(tokens);
  const as = tokens.findIndex(
    ({ word }, at) => word === 'AS' && /^(?:SELECT|WITH|VALUES|\()$/.test(tokens[at + 1]?.word ?? ''),
  );
  if (!VIEW.test(outline) || as < 0) return tokens;
  const optionLength = VIEW_OPTION.exec(outline)?.[0].trim().split(' ').length ?? 0;
  const query = tokens.slice(as + 1, tokens.length - optionLength);
  const head = tokens.slice(1, as + 1);
  const options = head.findIndex(({ word }) => word === 'WITH');
  const start = [
    ...syntheticTokens('CREATE'),
    ...(options < 0 ? head : [...head.slice(0, options), ...syntheticTokens('AS')]),
  ];
  const needsWrapping =
    query[0]?.word === 'VALUES' ||
    (query[0]?.word === '(' && SET_OPERATORS.has(query[closing(query, 0) + 1]?.word ?? ''));
  return needsWrapping
    ? [...start, ...syntheticTokens('SELECT * FROM ('), ...query, ...syntheticTokens(') _query')]
    : [...start, ...query];
}
