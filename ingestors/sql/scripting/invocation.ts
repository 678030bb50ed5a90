// Runs the body of a routine with the arguments of a call.
import { isDefined } from '../../../src/base/collections.js';
import type { Defaults } from '../analysis/catalog.js';
import {
  anyColumns,
  asRow,
  type Contents,
  EMPTY,
  eitherContents,
  eitherResult,
  isSingle,
  isStable,
  single,
  valueOf,
} from '../analysis/contents.js';
import { blindTo, merge, NOTHING } from '../analysis/flow.js';
import { flowOf, isColumn, type Relation } from '../analysis/relation.js';
import { onPath } from '../analysis/session.js';
import type { Variable } from '../analysis/variables.js';
import { isTsql } from '../syntax/dialects.js';
import type { Token } from '../syntax/tokens.js';
import { inside, nameEnd, nameFrom, outermost, wordAt } from '../syntax/words.js';
import { columnsIn, fieldsOfType } from './columns.js';
import { followBody } from './control.js';
import { declareTable, unset, variableOf } from './declarations.js';
import { doubtAbout } from './doubts.js';
import type { Routine } from './routines.js';
import type { Frame, Invoked, Runner } from './runner.js';
import { valueFrom, withNames } from './values.js';

export const MOST_FRAMES = 40;
/** Routines that call each other in loops, each time with other arguments, could otherwise take minutes. */
const MOST_REPEATS = 1000;
const NO_ROWS: Relation = single({ flow: NOTHING });
/** The engines' own variables, which hold no column. */
const STATUS = 'found sqlstate sqlerrm sqlcode sqlrowcount sqlfound sqlnotfound sqlid'.split(' ');

export const returnTypeAt = (options: readonly Token[]): number => outermost(options, /^RETURNS$/) + 1;

export function newFrame(routine?: Routine, args: Frame['args'] = []): Frame {
  return { routine, args, returns: {}, selects: {} };
}

export function inFrame<T>(frame: Frame, runner: Runner, work: () => T): T {
  runner.frames.push(frame);
  try {
    return work();
  } finally {
    runner.frames.pop();
  }
}

/** The defaults inside a routine: in PostgreSQL the caller's search path or its own, and in most engines its schema. */
function defaultsIn({ name, options }: Routine, runner: Runner): Defaults {
  const { catalog, dialect } = runner.analysis;
  const [schema, database = catalog.defaults.database] = name.slice(0, -1).reverse();
  const path = outermost(options, /^SEARCH_PATH$/) + 2;
  let end = path + 1;
  while (wordAt(options, end) === ',') end += 2;
  if (path < options.length && wordAt(options, path - 1) !== 'FROM') {
    return onPath(catalog.defaults, options.slice(path, end));
  }
  if (!schema) return catalog.defaults;
  if (isTsql(dialect)) return { database, schema: catalog.defaults.schema, path: [schema] };
  if (dialect.name === 'mysql') return { database: schema };
  const asCaller = options.some(({ word }) => word === 'CALLER');
  if (dialect.name === 'snowflake' && !asCaller) return { database, schema };
  // If the session's database is not known, it is taken to be the routine's.
  const isUnsaid = !catalog.defaults.database && !dialect.twoParts;
  return isUnsaid || dialect.name === 'bigquery' ? { ...catalog.defaults, database } : catalog.defaults;
}

/** The names of the columns that a routine returns, where its header gives them. */
function resultNames({ options, parameters }: Routine, runner: Runner): string[] | undefined {
  const at = returnTypeAt(options);
  const type = wordAt(options, at) === 'SETOF' ? at + 1 : at;
  if (wordAt(options, type) === 'TABLE') {
    const list = wordAt(options, type + 1) === '(' ? inside(options, type + 1) : [];
    return list.length > 0 ? columnsIn(list, runner.analysis).map(({ name }) => name) : undefined;
  }
  const outs = parameters.filter(({ isOutput }) => isOutput).map(({ name }) => name);
  if (outs.length > 0) return outs;
  const isRow =
    type < options.length && runner.analysis.dialect.oneDatabase && wordAt(options, nameEnd(options, type)) !== '[';
  return isRow ? fieldsOfType(nameFrom(options, type), runner.analysis, wordAt(options, type + 1) === '.') : undefined;
}

/** The row that a bare RETURN or RETURN NEXT gives, which is made of the output variables. */
export function currentRow(routine: Routine, runner: Runner): Relation | undefined {
  const { variables, state } = runner.analysis;
  const contents = (name: string): Contents => state.get(variables.named(name)) ?? EMPTY;
  const table = routine.options[returnTypeAt(routine.options)];
  if (table?.text.startsWith('@')) return contents(table.text);
  const names = hasOutVariables(routine) ? resultNames(routine, runner) : undefined;
  if (!names) return undefined;
  const items = names.map((name) => ({ ...valueOf(contents(name)), name }));
  return { items, rows: merge(names.map((name) => contents(name).rows)) };
}

function hasOutVariables({ options, parameters, isQuery }: Routine): boolean {
  return (
    !isQuery && (parameters.some(({ isOutput }) => isOutput) || wordAt(options, returnTypeAt(options)) === 'TABLE')
  );
}

function declareParameters(routine: Routine, args: Frame['args'], runner: Runner): Variable[] {
  const { analysis } = runner;
  const { variables, dialect } = analysis;
  const declared = routine.parameters.map(({ name, type, defaultValue, isInput }, at) => {
    const variable = variableOf(type, analysis);
    variable.needsColon = dialect.name === 'snowflake' && routine.kind === 'PROCEDURE';
    const isGiven = isInput && args.length > 0;
    // An argument that comes from the application has no lineage, and may be any string.
    const fallback =
      variable.kind || !isInput ? unset(variable) : isGiven && defaultValue ? valueFrom(defaultValue, runner) : NO_ROWS;
    variable.contents = (isInput ? args[at] : undefined) ?? fallback;
    if (dialect.oneDatabase) variables.declare(String(at + 1), variable);
    // A parameter may be qualified by its routine's name, as in `contact_of.id`.
    if (name) variables.declare(`${routine.name.at(-1)?.name}.${name}`, variable);
    return name ? variables.declare(name, variable) : variable;
  });
  const returns = returnTypeAt(routine.options);
  const table = routine.options[returns];
  if (table?.text.startsWith('@')) declareTable(table, inside(routine.options, returns + 2), runner);
  else if (dialect.oneDatabase && hasOutVariables(routine)) {
    for (const name of resultNames(routine, runner) ?? []) {
      if (!variables.has(name)) variables.declare(name, { contents: EMPTY });
    }
  }
  if (!routine.isQuery && !isTsql(dialect)) {
    for (const name of STATUS) if (!variables.has(name)) variables.declare(name);
  }
  return declared;
}

function runBody(frame: Frame, routine: Routine, runner: Runner, prepare?: () => void): Invoked {
  const { variables, state } = runner.analysis;
  return variables.inRoutine(() => {
    const parameters = declareParameters(routine, frame.args, runner);
    prepare?.();
    state.interruptible(
      () => followBody(routine.body ?? [], runner),
      () => !!frame.leftEarly,
    );
    const isSet = /^(?:TABLE|SETOF)$/.test(wordAt(routine.options, returnTypeAt(routine.options)));
    const last = routine.kind === 'FUNCTION' && !isSet ? currentRow(routine, runner) : undefined;
    if (last) frame.returned = eitherResult(frame.returned, last);
    const outs = routine.parameters.map(({ isOutput }, at) => (isOutput ? parameters[at] : undefined));
    return {
      frame,
      outs: outs.map((variable) => variable?.contents),
      cells: [frame.returns, ...outs.filter(isDefined)],
    };
  });
}

/** A routine in another language, or one that is past the limits on calls, may give anything that it names or is given. */
function unknown(routine: Routine, args: Frame['args'], runner: Runner): Invoked {
  const given = blindTo(args.map((arg) => flowOf(arg?.items ?? [])));
  const flow = merge([doubtAbout(routine.statement.tokens, runner, true), given]);
  const isTable =
    routine.kind !== 'FUNCTION' || routine.options.some(({ word }) => /^(?:TABLE|SETOF|RECORD)$/.test(word));
  const returned = isTable ? anyColumns(flow) : single({ flow });
  const frame = { ...newFrame(routine), returned, selected: anyColumns(flow) };
  return { frame, outs: routine.parameters.map(() => single({ flow })) };
}

/** Runs a routine. With empty `args`, it runs as if the application called it. `prepare` may declare more variables. */
export function invoke(routine: Routine, args: Frame['args'], runner: Runner, prepare?: () => void): Invoked {
  const { analysis, frames } = runner;
  const active = frames.findLast((frame) => frame.routine?.statement === routine.statement);
  const all = active
    ? routine.parameters.map((_, at) => eitherContents(active.args[at] ?? NO_ROWS, args[at] ?? NO_ROWS))
    : args;
  // A recursive call with no new arguments returns the result so far. The outer call repeats until that stops growing.
  if (active && all.every((arg, at) => isStable(active.args[at] ?? NO_ROWS, arg))) {
    active.recursed = true;
    for (const frame of frames.slice(frames.indexOf(active) + 1)) frame.isUnfinished = true;
    return { frame: active, outs: active.outs ?? [] };
  }
  if (!routine.body) {
    runner.fail('UNSUPPORTED', 'runs a routine whose body is not in SQL');
    return unknown(routine, args, runner);
  }
  runner.needs(routine);
  const known = prepare ? undefined : runner.callCache.find(routine.statement, all, analysis);
  if (known) return known;
  if (frames.length >= MOST_FRAMES || (frames.length > 0 && runner.repeats > MOST_REPEATS)) {
    runner.fail('UNSUPPORTED', 'is among more calls than are followed');
    const invoked = unknown(routine, args, runner);
    // The skipped routine may also have written any table.
    runner.doubtAll(flowOf(invoked.frame.selected?.items ?? []));
    return invoked;
  }
  const uses = analysis.state.sharedUses;
  const invoked = runUntilSettled(routine, all, runner, prepare);
  const isAlone = !prepare && uses === analysis.state.sharedUses && !invoked.frame.isUnfinished;
  if (isAlone) runner.callCache.add(routine.statement, all, analysis, invoked);
  return invoked;
}

function runUntilSettled(routine: Routine, all: Frame['args'], runner: Runner, prepare?: () => void): Invoked {
  const { analysis } = runner;
  const [frame, { defaults }] = [newFrame(routine, all), analysis.catalog];
  analysis.catalog.defaults = defaultsIn(routine, runner);
  try {
    for (;;) {
      const before = [frame.returned, frame.selected, ...(frame.outs ?? routine.parameters.map(() => undefined))];
      const invoked = inFrame(frame, runner, () => runBody(frame, routine, runner, prepare));
      frame.outs = invoked.outs.map((contents, at) =>
        frame.outs?.[at] ? eitherContents(frame.outs[at], contents) : contents,
      );
      const after = [frame.returned, frame.selected, ...frame.outs];
      if (!frame.recursed || after.every((contents, at) => isStable(before[at], contents))) return invoked;
    }
  } finally {
    analysis.catalog.defaults = defaults;
  }
}

/** The result of a function call, with the column names that the function's header gives. */
export function resultOf({ frame }: Invoked, routine: Routine, runner: Runner): Relation {
  if (routine.isQuery) runner.analysis.state.get(frame.selects);
  const result = (routine.isQuery ? frame.selected : frame.returned) ?? NO_ROWS;
  const names = routine.body && resultNames(routine, runner);
  if (names) {
    const row = names.length > 1 ? { ...result, items: asRow(result) } : result;
    return withNames(row, names, runner.analysis);
  }
  const isScalar =
    isSingle(result) || (result.items.filter(isColumn).length === 1 && runner.analysis.dialect.oneDatabase);
  return isScalar
    ? { items: [{ ...valueOf(result), name: routine.name.at(-1)?.name ?? '' }], rows: result.rows }
    : result;
}
