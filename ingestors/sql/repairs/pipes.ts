// Rewrites the pipe syntax (`|>`) of BigQuery and Spark, which the parser lacks, as nested queries.

import { closing, splitAtCommas, syntheticTokens, type Token } from '../syntax/tokens.js';
import { joined } from '../syntax/words.js';

/** A query whose select list is still to come. Its tables keep their aliases until then. */
interface Pending {
  from: Token[];
  conditions: Token[][];
}

const JOINS = /^(?:JOIN|INNER|LEFT|RIGHT|FULL|CROSS|PIVOT|UNPIVOT|TABLESAMPLE)$/;

function select(list: Token[], { from, conditions }: Pending, after: Token[] = []): Token[] {
  const where = conditions.flatMap((condition, index) => joined(index === 0 ? 'WHERE (' : 'AND (', condition, ')'));
  return joined('SELECT', list, 'FROM', from, where, after);
}

function over(query: Token[], alias: Token[] = []): Pending {
  return { from: joined('(', query, ')', alias), conditions: [] };
}

/** Applies one pipe operator. An unknown operator gives undefined, so that its statement becomes a gap. */
function applied(pending: Pending, operator: Token[]): Pending | undefined {
  const [word, rest, star] = [operator[0]?.word ?? '', operator.slice(1), syntheticTokens('*')];
  if (JOINS.test(word)) return { ...pending, from: [...pending.from, ...operator] };
  if (word === 'WHERE') return { ...pending, conditions: [...pending.conditions, rest] };
  if (word === 'SELECT') return over(select(rest, pending));
  if (word === 'EXTEND') return over(select(joined('* ,', rest), pending));
  if (word === 'DROP') return over(select(joined('* EXCEPT (', rest, ')'), pending));
  if (word === 'RENAME') return over(select(joined('* RENAME (', rest, ')'), pending));
  if (word === 'AS') return over(select(star, pending), operator);
  if (word === 'DISTINCT' || word === 'LIMIT') return pending;
  if (/^(?:ORDER|UNION|INTERSECT|EXCEPT)$/.test(word)) return over(select(star, pending, operator));
  if (word === 'SET') {
    const items = splitAtCommas(rest).flatMap((item) => joined(',', item.slice(2), 'AS', item.slice(0, 1)));
    return over(select(joined('* REPLACE (', items.slice(1), ')'), pending));
  }
  if (word !== 'AGGREGATE') return undefined;
  const group = rest.findIndex((token, at) => token.word === 'GROUP' && /^(?:BY|AND)$/.test(rest[at + 1]?.word ?? ''));
  if (group < 0) return over(select(rest, pending));
  const keys = rest.slice(group + (rest[group + 1]?.word === 'AND' ? 4 : 2));
  return over(
    select(joined(keys, group > 0 ? ',' : [], rest.slice(0, group)), pending, syntheticTokens('GROUP BY ALL')),
  );
}

export function withoutPipes(tokens: Token[]): Token[] {
  const pieces: Token[][] = [[]];
  let start: number | undefined;
  for (let at = 0; at < tokens.length; at++) {
    const [token, piece] = [tokens[at] as Token, pieces.at(-1) as Token[]];
    if (pieces.length === 1 && /^(?:SELECT|FROM)$/.test(token.word)) start ??= piece.length;
    if (token.word === '|>') pieces.push([]);
    else if (token.word === '(') {
      const end = closing(tokens, at);
      for (const each of [token, ...withoutPipes(tokens.slice(at + 1, end)), ...tokens.slice(end, end + 1)]) {
        piece.push(each);
      }
      at = end;
    } else piece.push(token);
  }
  const [first = [], ...operators] = pieces;
  if (operators.length === 0) return first;
  if (start === undefined) return tokens;
  const source =
    first[start]?.word === 'FROM' ? { from: first.slice(start + 1), conditions: [] } : over(first.slice(start));
  const last = operators.reduce<Pending | undefined>(
    (pending, operator) => pending && applied(pending, operator),
    source,
  );
  return last ? [...first.slice(0, start), ...select(syntheticTokens('*'), last)] : tokens;
}
