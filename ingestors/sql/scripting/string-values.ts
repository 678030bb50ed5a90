// Works out the strings that an expression may give, from its literals and variables, for use in dynamic SQL.
import type { Analysis } from '../analysis/analysis.js';
import { boundedTexts, PLACEHOLDER } from '../analysis/contents.js';
import { closing, splitAtCommas, type Token } from '../syntax/tokens.js';
import { inside, isString, outermost, stringIn, unwrapped, wordAt } from '../syntax/words.js';

type Texts = readonly string[];

const UNKNOWN: Texts = [PLACEHOLDER];
const BLANKS: Record<string, string> = { '9': '\t', '10': '\n', '13': '\n', '32': ' ', '39': "'" };

function concatenated(pieces: readonly Texts[]): Texts {
  return pieces.reduce((starts, ends) => boundedTexts(starts.flatMap((start) => ends.map((end) => start + end))), ['']);
}

function asLiteral(texts: Texts): Texts {
  return texts.map((text) => `'${text.replaceAll("'", "''")}'`);
}

function asName(texts: Texts, quotes: string = '""'): Texts {
  return texts.map((text) =>
    /^[a-z_][a-z_\d]*$/.test(text) || text.includes(PLACEHOLDER) ? text : `${quotes[0]}${text}${quotes[1]}`,
  );
}

/** PostgreSQL's and BigQuery's `format`. */
function formatted([patterns = UNKNOWN, ...args]: readonly Texts[]): Texts {
  const fill = (pattern: string): Texts => {
    let next = 0;
    const pieces = pattern.split(/(%(?:\d+\$)?[-\d.]*[a-zA-Z%])/).map((piece, at): Texts => {
      if (at % 2 === 0 || piece === '%%') return [at % 2 === 0 ? piece : '%'];
      const position = /^%(\d+)\$/.exec(piece)?.[1];
      next = position ? Number(position) : next + 1;
      const texts = args[next - 1] ?? UNKNOWN;
      return piece.endsWith('I') ? asName(texts) : /[LT]$/.test(piece) ? asLiteral(texts) : texts;
    });
    return concatenated(pieces);
  };
  return boundedTexts(patterns.flatMap(fill));
}

function called(name: string, list: Token[], analysis: Analysis): Texts | undefined {
  if (name === 'CHAR' || name === 'CHR' || name === 'NCHAR') return [BLANKS[list[0]?.text ?? ''] ?? PLACEHOLDER];
  if (name === 'CAST') return textsOf(list.slice(0, outermost(list, /^AS$/)), analysis);
  if (!/^(?:CONCAT|FORMAT|QUOTE_?(?:IDENT|NAME|LITERAL|NULLABLE)?|REPLACE|COALESCE|ISNULL|IFNULL|NVL)$/.test(name)) {
    return undefined;
  }
  const args = splitAtCommas(list).map((arg) => textsOf(arg, analysis));
  const [first = UNKNOWN, second = UNKNOWN, third = UNKNOWN] = args;
  if (name === 'CONCAT') return concatenated(args);
  if (name === 'FORMAT') return formatted(args);
  if (name === 'QUOTENAME' || name === 'QUOTE_IDENT') {
    return second[0] === "'" ? asLiteral(first) : asName(first, name === 'QUOTENAME' ? '[]' : '""');
  }
  if (name.startsWith('QUOTE')) return asLiteral(first);
  if (name !== 'REPLACE') return boundedTexts(args.flat());
  const [old = PLACEHOLDER, ...others] = second;
  if (old === '' || old.includes(PLACEHOLDER) || others.length > 0) return undefined;
  return boundedTexts(
    first.flatMap((text) =>
      third.flatMap((fresh) =>
        text.length * fresh.length > 1e7 ? `${PLACEHOLDER};${text}` : text.replaceAll(old, () => fresh),
      ),
    ),
  );
}

function variableTexts(name: string, analysis: Analysis): Texts | undefined {
  const variable = analysis.variables.find(name);
  const texts = variable && analysis.state.get(variable)?.texts;
  return texts?.length === 0 ? [''] : texts;
}

function operandTexts(operand: Token[], analysis: Analysis): Texts {
  const uncast = operand.slice(0, outermost(operand, /^::$/));
  const tokens = /^[:$]$/.test(wordAt(uncast, 0)) ? uncast.slice(1) : uncast;
  const [first] = tokens;
  if (!first) return UNKNOWN;
  if (unwrapped(tokens) !== tokens && wordAt(tokens, 1) !== 'SELECT') return textsOf(unwrapped(tokens), analysis);
  if (tokens.every(({ word }) => word === "'")) return [tokens.map(stringIn).join('')];
  const isCall = wordAt(tokens, 1) === '(' && closing(tokens, 1) === tokens.length - 1;
  const isVariable = tokens.length === 1 || (tokens.length === 4 && first.word === 'TG_ARGV');
  const known = isCall
    ? called(first.word, inside(tokens, 1), analysis)
    : isVariable && variableTexts(tokens.map(({ text }) => text).join(''), analysis);
  if (known) return known;
  // An unknown function may do anything to its strings, but those that look like SQL still name their tables.
  const strings = tokens.flatMap((token) =>
    isString(token) ? stringIn(token) : (variableTexts(token.text, analysis) ?? []),
  );
  const sql = strings.filter((text) => /\b(?:from|join|into|update|table)\s/i.test(text));
  return sql.length > 0 ? boundedTexts([`${PLACEHOLDER} ${sql.join(` ${PLACEHOLDER} `)} ${PLACEHOLDER}`]) : UNKNOWN;
}

export function textsOf(tokens: Token[], analysis: Analysis): Texts {
  const operands: Texts[] = [];
  // In all other engines, `+` only adds numbers.
  const operator = /^(?:tsql|fabric|generic|redshift)$/.test(analysis.dialect.name) ? /^(?:\|\||\+)$/ : /^\|\|$/;
  for (let start = 0; start <= tokens.length; ) {
    const end = outermost(tokens, operator, start);
    // A plus before a number adds, and a counter would give a new string in each round of its loop.
    if (wordAt(tokens, start - 1) === '+' && tokens[start]?.type === 'NUMBER') return UNKNOWN;
    operands.push(operandTexts(tokens.slice(start, end), analysis));
    start = end + 1;
  }
  const texts = concatenated(operands);
  analysis.spend(texts.reduce((sum, { length }) => sum + length, 0) >> 8);
  return texts;
}
