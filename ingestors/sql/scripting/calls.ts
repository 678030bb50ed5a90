// CALL, EXEC and PERFORM, and calls of functions.
import type { Analysis, Argument } from '../analysis/analysis.js';
import { anyColumns, type Contents, eitherContents, eitherResult, single } from '../analysis/contents.js';
import { ANY_TABLE, blindTo, merge, NOTHING, OPAQUE } from '../analysis/flow.js';
import { flowOf, type Relation, sameName, type Value } from '../analysis/relation.js';
import { nameText } from '../analysis/tables.js';
import { isTsql } from '../syntax/dialects.js';
import { closing, splitAtCommas, type Token } from '../syntax/tokens.js';
import type { Identifier } from '../syntax/tree.js';
import { inside, isName, isString, joined, nameEnd, nameFrom, outermost, wordAt } from '../syntax/words.js';
import { cutInto } from './assignments.js';
import { doubtAbout } from './doubts.js';
import { invoke, resultOf } from './invocation.js';
import type { Routine } from './routines.js';
import { DONE, type Handler, type Outcome, type Runner } from './runner.js';
import { type AssignmentTarget, assign, assignRow, placeOf, valueFrom } from './values.js';

/** Procedures of the engines that move no rows between tables. */
const INERT =
  /^(?:(?:\w*\.)*(?:sp_(?:(?:add|update|drop)extendedproperty|(?:get|release)applock|updatestats|recompile|refresh(?:view|sqlmodule)|help\w*|who2?|spaceused|configure|(?:add|drop)(?:srv)?rolemember|addmessage|xml_removedocument|set\w*order|db_vardecimal_storage_format|fulltext_database|changedbowner|dboption|addtype|bind(?:rule|efault)))|bq\.(?:refresh_\w+|abort_session)|system\$(?:wait|log\w*)|dbms_(?:output|stats|lock)\.\w+)$/;

export interface Passed {
  parameter?: string;
  contents?: Contents;
  /** The variable that receives the parameter's value if it is an output parameter. */
  place?: AssignmentTarget;
}

/** Reads the arguments of a call, including named ones and those marked with T-SQL's OUTPUT. */
export function argumentsIn(list: readonly Token[], runner: Runner): Passed[] {
  const tsql = isTsql(runner.analysis.dialect);
  return (list.length > 0 ? splitAtCommas(list) : []).map((all) => {
    const isNamed = (tsql ? /^=$/ : /^(?:=>|:=)$/).test(wordAt(all, 1));
    const isOutput = tsql && all.length > 1 && /^OUT(?:PUT)?$/.test(wordAt(all, all.length - 1));
    const tokens = all.slice(isNamed ? 2 : Number(wordAt(all, 0) === 'VARIADIC'), isOutput ? -1 : undefined);
    const start = Number(wordAt(tokens, 0) === ':');
    const isPlace = tsql
      ? isOutput
      : isName(tokens[start]) && nameEnd(tokens, start) === tokens.length && wordAt(tokens, 0) !== 'NULL';
    const contents = wordAt(tokens, 0) === 'DEFAULT' ? undefined : valueFrom(tokens, runner);
    return {
      parameter: isNamed ? all[0]?.text : undefined,
      contents,
      place: isPlace ? placeOf(tokens) : undefined,
    };
  });
}

/** For each argument, the index of its parameter. A function is not given its output parameters. */
function positionsOf(args: readonly Passed[], { kind, parameters }: Routine): number[] {
  const open = parameters.flatMap(({ isInput }, at) => (isInput || kind !== 'FUNCTION' ? at : []));
  return args.map(({ parameter }, at) =>
    parameter === undefined
      ? (open[at] ?? open.at(-1) ?? -1)
      : parameters.findIndex(({ name }) => sameName(name, parameter)),
  );
}

/** Runs each overload that a call may mean. Returns its result, or with `selects` the rows of its bare queries. */
function callAll(routines: readonly Routine[], args: readonly Passed[], runner: Runner, selects: boolean): Relation {
  const { analysis } = runner;
  let result: Relation | undefined;
  const works = routines.map((routine) => () => {
    const positions = positionsOf(args, routine);
    const bound = routine.parameters.map((_, at) => {
      const given = args.flatMap(({ contents }, index) => (positions[index] === at && contents ? contents : []));
      return given.length > 0 ? given.reduce((a, b) => eitherContents(a, b) as Contents) : undefined;
    });
    const invoked = invoke(routine, bound, runner);
    for (const cell of invoked.cells ?? []) analysis.state.get(cell);
    if (!routine.body && routine.kind !== 'FUNCTION') runner.doubtAll(flowOf(invoked.frame.returned?.items ?? []));
    args.forEach(({ place }, index) => {
      const out = invoked.outs[positions[index] ?? -1];
      if (place && out && routine.kind !== 'FUNCTION') assign(place, out, analysis);
    });
    if (selects) analysis.state.get(invoked.frame.selects);
    const rows = selects ? (invoked.frame.selected ?? anyColumns(NOTHING)) : resultOf(invoked, routine, runner);
    result = eitherResult(result, rows);
  });
  // A T-SQL procedure's temporary tables end with it, so it runs as a branch that keeps the caller's tables too.
  if (works.length > 1 || isTsql(analysis.dialect)) analysis.state.branches(works);
  else works[0]?.();
  return result as Relation;
}

/** PostgreSQL's `set_config('name', value, …)`. Where a statement has several, each name may get each value. */
function configure(value: Value | undefined, analysis: Analysis): Relation | undefined {
  if (!value) return undefined;
  const names = analysis.tokens.filter((token, at, all) => isString(token) && wordAt(all, at - 2) === 'SET_CONFIG');
  for (const { text } of value.flow.size > 0 ? names : []) analysis.assign(text, value);
  return single(value);
}

/** Runs a function that an expression calls. Returns undefined if its body is not known. */
export function callFunction(
  name: readonly Identifier[],
  args: readonly Argument[],
  runner: Runner,
): Relation | undefined {
  const routines = runner.routines
    .find(name, args.length, runner.analysis.catalog)
    .filter(({ kind }) => kind === 'FUNCTION' || runner.analysis.dialect.name === 'snowflake');
  const last = name.at(-1)?.name;
  if (last === 'last_query_id') return single({ flow: NOTHING });
  if (last === 'result_scan') return runner.analysis.state.get(runner.analysis.results);
  if (routines.length === 0) return last === 'set_config' ? configure(args[1], runner.analysis) : undefined;
  const passed = args.map(({ parameter, ...value }) => ({ parameter, contents: single(value) }));
  return callAll(routines, passed, runner, false);
}

/** A procedure of unknown body may have written any table, and any variable that was passed to it. */
function callUnknown(
  name: readonly Identifier[],
  args: readonly Passed[],
  tokens: readonly Token[],
  runner: Runner,
): Relation {
  const text = nameText(name).toLowerCase();
  if (INERT.test(text)) return anyColumns(NOTHING);
  if (!text.startsWith('@')) runner.analysis.calls.add(text);
  runner.fail('UNSUPPORTED', `calls ${text}, whose body is not known`);
  const flow = merge([
    doubtAbout(tokens, runner, true),
    blindTo(args.map(({ contents }) => flowOf(contents?.items ?? []))),
  ]);
  runner.doubtAll(flow);
  for (const { place } of args) if (place) assign({ ...place, isPart: true }, single({ flow }), runner.analysis);
  return anyColumns(flow);
}

/**
 * Whether a T-SQL call passes no column, name or temporary table and takes nothing back, so its caller is irrelevant.
 */
function addsNothing(args: readonly Passed[], { dialect, locals }: Analysis): boolean {
  const isPlain = ({ contents, place }: Passed): boolean =>
    !place && flowOf(contents?.items ?? []).size === 0 && !contents?.texts?.some((text) => /[a-z]/i.test(text));
  return isTsql(dialect) && args.every(isPlain) && locals.all().every(({ contents }) => !contents);
}

/** `tokens` start at the name of the procedure. */
export function callProcedure(tokens: Token[], runner: Runner, selects: boolean): Relation {
  const [name, end] = [nameFrom(tokens, 0), nameEnd(tokens, 0)];
  const list = wordAt(tokens, end) === '(' ? inside(tokens, end) : tokens.slice(end, outermost(tokens, /^WITH$/, end));
  const args = argumentsIn(list, runner);
  const routines = runner.routines.find(name, args.length, runner.analysis.catalog);
  if (routines.length === 0) return callUnknown(name, args, list, runner);
  const isIndependent = !runner.takesRows() && addsNothing(args, runner.analysis);
  if (isIndependent && routines.every((each) => runner.runsElsewhere(each))) return anyColumns(NOTHING);
  return callAll(routines, args, runner, selects);
}

/** Follows `SELECT f(…)` as a procedure call, since such a query is run for the function's effects. */
function followLoneCall(tokens: Token[], runner: Runner): Outcome | undefined {
  const start = wordAt(tokens, 1) === '*' && wordAt(tokens, 2) === 'FROM' ? 3 : 1;
  const end = nameEnd(tokens, start);
  if (wordAt(tokens, end) !== '(' || closing(tokens, end) !== tokens.length - 1) return undefined;
  const routines = runner.routines.find(nameFrom(tokens, start), undefined, runner.analysis.catalog);
  return routines.length > 0 ? { rows: callProcedure(tokens.slice(start), runner, false) } : undefined;
}

export const followCall: Handler = ({ tokens, outline }, runner) => {
  const { analysis } = runner;
  const verb = wordAt(tokens, 0);
  // The result of set_config is dropped, or the statement would be taken for a query that defines the output.
  if (/^SELECT (?:PG_CATALOG \. )?SET_CONFIG /.test(outline) && !outline.includes(' INTO ')) {
    runner.query(joined('SELECT 1 ,', tokens.slice(1)));
    return DONE;
  }
  if (verb === 'SELECT') return followLoneCall(tokens, runner);
  if (verb === 'PERFORM' || (verb === 'DO' && analysis.dialect.twoParts)) {
    const flow = followLoneCall(tokens, runner)
      ? NOTHING
      : flowOf(runner.query(joined('SELECT', tokens.slice(1))).items);
    if (flow.has(ANY_TABLE)) runner.doubtAll(merge([blindTo([flow]), OPAQUE]));
    return DONE;
  }
  if (outline.startsWith('EXECUTE TASK ')) return { rows: callProcedure(tokens.slice(2), runner, false) };
  if (verb === 'CALL') {
    const into = cutInto(tokens, outermost(tokens, /^INTO$/));
    const rows = callProcedure((into?.rest ?? tokens).slice(1), runner, false);
    if (into) assignRow(into.places, rows, analysis);
    return { rows };
  }
  // Oracle calls a procedure by its name alone.
  const isBare =
    analysis.dialect.name === 'oracle' &&
    analysis.variables.isInBlock &&
    /^(?:\S+ \. )*\S+ \( .*\) $/.test(outline) &&
    wordAt(tokens, nameEnd(tokens, 0)) === '(';
  return isBare ? { rows: callProcedure(tokens, runner, false) } : undefined;
};
