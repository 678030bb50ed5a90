// Works out what SQL that cannot be followed may have read and written, going by the names in it.
import { unique } from '../../../src/base/collections.js';
import { anyColumns, PLACEHOLDER } from '../analysis/contents.js';
import { BLIND, blindTo, type Flow, markTable, merge, OPAQUE } from '../analysis/flow.js';
import { isTemporary } from '../analysis/local-tables.js';
import { flowOf } from '../analysis/relation.js';
import { unknownRelation } from '../analysis/tables.js';
import { namesIn, targetIndex } from '../syntax/statement-kinds.js';
import { syntheticTokens, type Token } from '../syntax/tokens.js';
import type { Identifier } from '../syntax/tree.js';
import {
  isName,
  isString,
  nameEnd,
  nameFrom,
  outermost,
  type Statement,
  statementOf,
  stringIn,
  wordAt,
} from '../syntax/words.js';
import type { Routine } from './routines.js';
import type { Runner } from './runner.js';

/** Looking a name up among tables, variables and routines counts as this many steps. */
const NAME_STEPS = 4;
const WORDS_AND_MARKS = /[\p{L}_#@][\p{L}\p{N}_$#]*|[.;(),]/gu;
/** A statement with one of these words after its first may write more than its target. */
const WRITES_MORE =
  / (?:(?<!THEN |BULK )INSERT|MERGE|(?<!THEN |DO |FOR |KEY |ON )UPDATE|CALL|EXEC|EXECUTE|CREATE|SWAP|SWITCH|EXCHANGE|RENAME|INTO .* INTO|OUTPUT .* INTO|RETURNING .* INTO|\?(?= $)) /;

/** Cuts any text into names and punctuation, even text that is not SQL, such as a body in Python. */
export function looseTokens(text: string): Token[] {
  return (text.match(WORDS_AND_MARKS) ?? []).map((piece) => ({
    ...(syntheticTokens(piece.toUpperCase())[0] as Token),
    text: piece,
  }));
}

/** The known tables that a name with placeholders may stand for. A name that is all placeholders gives none. */
function candidatesFor(name: Identifier[], runner: Runner): Identifier[][] {
  if (!name.some((part) => part.name.includes(PLACEHOLDER))) return [name];
  if (name.every((part) => part.name.replaceAll(PLACEHOLDER, '') === '')) return [];
  const patterns = name.map((part) => {
    const source = part.name.replace(/[^\p{L}\p{N}_]/gu, '.').replaceAll(PLACEHOLDER, '.*');
    return new RegExp(`^${source.replace(/(?:\.\*)+/g, '.*')}$`, 'i');
  });
  return runner.analysis.catalog.fitting(patterns);
}

function flowsNamed(names: readonly Identifier[][], runner: Runner, seen: Set<Routine['statement']>): Flow[] {
  const { analysis, routines } = runner;
  analysis.spend(names.length * NAME_STEPS);
  return names
    .flatMap((written) => candidatesFor(written, runner))
    .flatMap((name): Flow[] => {
      const cell = analysis.local(name) ?? analysis.variables.find(name[0]?.name ?? '');
      const contents = cell && analysis.state.get(cell);
      const bodies = routines
        .find(name, undefined, analysis.catalog)
        .filter(({ statement }) => !seen.has(statement) && seen.add(statement));
      for (const routine of bodies) runner.needs(routine, true);
      const inBodies = bodies.flatMap(({ statement }) => flowsNamed(namesInDefinition(statement), runner, seen));
      const tables = analysis.catalog.mentioned(name).map((table) => markTable(table, BLIND));
      return [...tables, ...inBodies, ...(contents ? [blindTo([flowOf(contents.items), contents.rows])] : [])];
    });
}

const definitionNames = new WeakMap<Statement, Identifier[][]>();

function namesInDefinition(statement: Statement): Identifier[][] {
  if (!definitionNames.has(statement)) definitionNames.set(statement, namesWithin(statement.tokens));
  return definitionNames.get(statement) ?? [];
}

function namesWithin(tokens: readonly Token[]): Identifier[][] {
  return namesIn({ tokens: tokens.flatMap((token) => (isString(token) ? looseTokens(stringIn(token)) : token)) });
}

/** A blind flow from every table, variable and routine that the tokens name. With `strings`, literals count too. */
export function doubtAbout(tokens: readonly Token[], runner: Runner, strings: boolean = false): Flow {
  const names = strings ? namesWithin(tokens) : namesIn({ tokens: [...tokens] });
  return merge([OPAQUE, ...flowsNamed(names, runner, new Set())]);
}

/** Given the index of an alias, as in T-SQL's `UPDATE o SET … FROM orders o`, returns the index of its table. */
export function unaliased(tokens: readonly Token[], at: number): number {
  const alias = nameEnd(tokens, at) === at + 1 ? tokens[at]?.text.toLowerCase() : undefined;
  const found = tokens.findIndex((_, start) => {
    if (start <= at || !/^(?:FROM|JOIN|,)$/.test(wordAt(tokens, start - 1))) return false;
    const end = nameEnd(tokens, start);
    const spellings = [end - 1, wordAt(tokens, end) === 'AS' ? end + 1 : end].map((each) => tokens[each]?.text);
    const isTable = wordAt(tokens, start - 1) !== ',' || end > start + 1 || isName(tokens[end]);
    return spellings.some((text) => text?.toLowerCase() === alias) && isTable && wordAt(tokens, end) !== '=';
  });
  return alias === undefined || found < 0 ? at : found;
}

/** The indexes of the tables that an UPDATE joins before its SET, since it may change any of them. */
function joinedTo(tokens: readonly Token[], start: number): number[] {
  const [starts, pattern]: [number[], RegExp] = [[], /^(?:JOIN|STRAIGHT_JOIN|,|SET|;)$/];
  let at = outermost(tokens, pattern, start);
  for (; !/^(?:SET|;|)$/.test(wordAt(tokens, at)); at = outermost(tokens, pattern, at + 1)) starts.push(at + 1);
  return wordAt(tokens, at) === 'SET' ? starts : [];
}

/** The index of each name that is the target of a write. A name that contains a template is left out. */
function targetsIn(tokens: readonly Token[]): number[] {
  const starts = tokens.flatMap(({ word }, at) => {
    if (!/^(?:INSERT|MERGE|UPDATE|REPLACE|CREATE|INTO|COPY|BULK)$/.test(word)) return [];
    if (/^(?:THEN|DO|FOR|KEY|ON|OR)$/.test(wordAt(tokens, at - 1))) return [];
    const offset = word === 'INTO' ? 1 : targetIndex(statementOf(tokens.slice(at, at + 20)));
    if (offset === undefined) return [];
    return word === 'UPDATE' ? [unaliased(tokens, at + offset), ...joinedTo(tokens, at + offset)] : at + offset;
  });
  return unique(starts).filter((at) => {
    const next = tokens[nameEnd(tokens, at)];
    const isWhole =
      nameFrom(tokens, at).every(({ name }) => /^[\p{L}\p{N}_#@][\p{L}\p{N}_$# -]*$/u.test(name)) &&
      /^[\s(]/.test(next?.source ?? ' ');
    const isKeyword = /^(?:TABLE|TEMP|TEMPORARY|STRICT|OUTFILE|LOCAL|DIRECTORY|ALL|FIRST|SET)$/.test(
      wordAt(tokens, at),
    );
    return isName(tokens[at]) && isWhole && !isKeyword;
  });
}

function withoutNames(tokens: readonly Token[], starts: readonly number[]): Token[] {
  const named = new Set(starts.flatMap((at) => tokens.slice(at, nameEnd(tokens, at))));
  return tokens.filter((token) => !named.has(token));
}

function doubtTarget(name: Identifier[], statement: Statement, flow: Flow, runner: Runner, unparsed?: boolean): void {
  const { analysis, targets } = runner;
  const variable = analysis.local(name) ? undefined : analysis.variables.find(name[0]?.name ?? '');
  if (variable) return analysis.state.add(variable, { ...anyColumns(flow), items: [{ name: '', flow }] });
  const temporary = isTemporary(name) || /^CREATE (?:\S+ ){0,4}?(?:TEMP|TEMPORARY|VOLATILE) /.test(statement.outline);
  if (temporary && !analysis.local(name)) targets.addLocal({ name, temporary }, unknownRelation('a temporary table'));
  targets.write({ target: name, columns: [], rows: flow, complete: false, unparsed });
}

/** Puts a doubt on each table that a statement may write, and on all of them where its words leave that open. */
export function doubtStatement(statement: Statement, runner: Runner, more: Flow, unparsed?: boolean): Flow {
  const { tokens, outline } = statement;
  // `COPY t TO …` exports, so the table that it names is no target.
  const starts = /^COPY (?!INTO ).* TO /.test(outline) ? [] : targetsIn(tokens);
  // An UPDATE or a MERGE may read its own target.
  const read = /^(?:UPDATE|MERGE) /.test(outline) ? tokens : withoutNames(tokens, starts);
  const flow = merge([doubtAbout(read, runner), more]);
  const names = starts.map((at) => nameFrom(tokens, at));
  const isKnown = (name: Identifier[]): boolean => !!runner.analysis.local(name) || runner.analysis.catalog.knows(name);
  // INSERT without INTO may be a typing error, so the next word counts as a target only if it is a known table.
  const told = names.filter(
    (name, index) => !/^(?:INSERT|MERGE|REPLACE)$/.test(wordAt(tokens, (starts[index] ?? 0) - 1)) || isKnown(name),
  );
  for (const name of told.flatMap((each) => candidatesFor(each, runner))) {
    doubtTarget(name, statement, flow, runner, unparsed);
  }
  const [only, ...others] = told;
  const isCertain =
    only &&
    others.length === 0 &&
    targetIndex(statement) !== undefined &&
    !WRITES_MORE.test(outline) &&
    candidatesFor(only, runner).length > 0;
  if (!isCertain) runner.doubtAll(flow);
  return flow;
}

/** Puts doubts on the tables that a body in another language may write, going by the SQL in its strings. */
export function doubtForeign({ tokens }: Statement, runner: Runner): void {
  const words = tokens.flatMap((token) => (isString(token) ? looseTokens(stringIn(token)) : []));
  // Such a body may also name a table with no SQL around it, as in `save_as_table("mart.contacts")`.
  const saved = words.flatMap(({ word }, at) =>
    /^(?:SAVE_?AS_?TABLE|INSERT_?INTO|WRITE_PANDAS)$/.test(word) ? at + 2 : [],
  );
  const starts = [...targetsIn(words), ...saved];
  const inserted = starts.filter(
    (at) => !/^(?:UPDATE|MERGE)$/.test(wordAt(words, at - 1)) && wordAt(words, at - 2) !== 'MERGE',
  );
  const flow = doubtAbout(withoutNames(words, inserted), runner);
  for (const at of starts) {
    const name = nameFrom(words, at);
    if (name.length > 1 || runner.analysis.catalog.knows(name)) doubtTarget(name, statementOf([]), flow, runner);
  }
  runner.doubtAll(flow);
}
