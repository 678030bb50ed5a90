// Runs the routines that a script defines but never calls, and its triggers, since they too will write tables.
import { by } from '../../../src/base/collections.js';
import { anyColumns, asRow, EMPTY } from '../analysis/contents.js';
import { blindTo, merge, NOTHING, OPAQUE, TRANSFORMATION, through } from '../analysis/flow.js';
import { columnsNamed, flowOf, isOpen, type Relation } from '../analysis/relation.js';
import { readTable } from '../analysis/tables.js';
import type { Variable } from '../analysis/variables.js';
import { WriteBuilder } from '../statements/write-builder.js';
import { isTsql } from '../syntax/dialects.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import { type Identifier, lastPart } from '../syntax/tree.js';
import { inside, leavesOf, nameEnd, nameFrom, outermost, sourceOf, wordAt } from '../syntax/words.js';
import { doubtAbout, doubtForeign } from './doubts.js';
import { invoke, returnTypeAt } from './invocation.js';
import type { Routine } from './routines.js';
import type { Runner } from './runner.js';
import { conditionFrom } from './values.js';

const TRIGGER_VARIABLES =
  'tg_op tg_name tg_when tg_level tg_relid tg_nargs tg_argv tg_table_schema tg_table_name tg_relname tg_tag tg_event'.split(
    ' ',
  );
const MAY_WRITE =
  /(?:^| )(?:INSERT|UPDATE|MERGE|REPLACE|CREATE|ALTER|RENAME|COPY|CALL|EXEC|EXECUTE|PERFORM|INTO|LOAD|EXPORT|UNLOAD) /;

/** A BEFORE trigger writes its own table by changing the new row. */
function storing(table: Identifier[], row: Relation, variable: Variable, runner: Runner): Variable['onAssign'] {
  return (field) => {
    const items = asRow(variable.contents ?? EMPTY);
    const changed =
      field === undefined ? items.filter((item) => !row.items.includes(item)) : columnsNamed(items, field);
    if (flowOf(changed).size === 0) return;
    const writing = new WriteBuilder(table, runner.analysis);
    writing.fillByName(changed);
    writing.dependOn(variable.contents?.rows ?? NOTHING);
    runner.targets.write(writing, true);
  };
}

function declareRows(trigger: Routine | undefined, table: Identifier[], row: Relation, runner: Runner): void {
  const { variables, dialect } = runner.analysis;
  const options = trigger?.options ?? [];
  if (isTsql(dialect)) {
    for (const name of ['inserted', 'deleted']) variables.declare(name, { kind: 'table', contents: row });
    return;
  }
  const fresh = variables.declare('new', { kind: 'row', contents: row });
  if (wordAt(options, 0) === 'BEFORE') fresh.onAssign = storing(table, row, fresh, runner);
  variables.declare('old', { kind: 'row', contents: row });
  options.forEach(({ word }, at) => {
    const name = options[at + (wordAt(options, at + 1) === 'AS' ? 2 : 1)]?.text ?? '';
    if (word === 'TABLE' && /^(?:NEW|OLD)$/.test(wordAt(options, at - 1))) {
      variables.declare(name, { kind: 'table', contents: row });
    }
  });
  for (const name of TRIGGER_VARIABLES) variables.declare(name);
}

/** PostgreSQL gives a trigger function its table's name and the trigger's arguments, from which it may build SQL. */
function declareTriggerVariables(table: Identifier[], args: Token[], { analysis }: Runner): void {
  const [name, schema] = analysis.catalog
    .qualify(table)
    .map((part) => analysis.spell(part))
    .reverse();
  const given = splitAtCommas(args).map(([token], at) => [`tg_argv[${at}]`, token?.text]);
  const ofTable = Object.entries({ tg_table_name: name, tg_relname: name, tg_table_schema: schema });
  for (const [key = '', text] of [...ofTable, ...given]) {
    if (text !== undefined) analysis.variables.declare(key, { contents: { ...EMPTY, texts: [text] } });
  }
}

function followTrigger(trigger: Routine, runner: Runner): void {
  const { analysis } = runner;
  const { options, kind } = trigger;
  const on = outermost(options, kind === 'RULE' ? /^TO$/ : /^ON$/) + 1;
  const isOnTable = on < options.length && !/^(?:DATABASE|ALL|SCHEMA)$/.test(wordAt(options, on));
  const table = isOnTable ? nameFrom(options, on) : [];
  const row = isOnTable ? readTable(table, { analysis }) : anyColumns(NOTHING);
  const execute = outermost(options, /^EXECUTE$/);
  const called = trigger.body ? [] : nameFrom(options, execute + 2);
  const routines = trigger.body ? [trigger] : runner.routines.find(called, 0, analysis.catalog);
  if (routines.length === 0) return followUnknownTrigger(called, table, row, options.slice(execute + 2), runner);
  const when = outermost(options, /^(?:WHEN|WHERE)$/) + 1;
  for (const routine of routines) {
    if (!routine.body) {
      runner.needs(routine, true);
      analysis.dependOn(doubtAbout(options.slice(on, nameEnd(options, on)), runner));
      followAlone(routine, runner);
      continue;
    }
    invoke(routine, [], runner, () => {
      declareRows(trigger, table, row, runner);
      if (!trigger.body) declareTriggerVariables(table, inside(options, nameEnd(options, execute + 2)), runner);
      if (when < options.length) {
        analysis.dependOn(conditionFrom(options.slice(when, outermost(options, /^(?:EXECUTE|DO)$/, when)), runner));
      }
    });
  }
}

/** Follows a trigger whose function has no known body. `tsvector_update_trigger` fills one column from others. */
function followUnknownTrigger(
  name: Identifier[],
  table: Identifier[],
  row: Relation,
  call: Token[],
  runner: Runner,
): void {
  const text = name.map((part) => part.name.toLowerCase()).join('.');
  if (/(?:^|\.)(?:suppress_redundant_updates_trigger|moddatetime)$/.test(text)) return;
  if (/(?:^|\.)tsvector_update_trigger(?:_column)?$/.test(text)) {
    const [target, , ...sources] = splitAtCommas(inside(call, nameEnd(call, 0))).map(([token]) => token?.text ?? '');
    const writing = new WriteBuilder(table, runner.analysis);
    const values = sources.flatMap(
      (source) => columnsNamed(row.items, source)[0] ?? row.items.find(isOpen)?.find(source) ?? [],
    );
    writing.set([target ?? ''], { flow: through(merge(values.map(({ flow }) => flow)), TRANSFORMATION) });
    return runner.targets.write(writing);
  }
  if (text) runner.analysis.calls.add(text);
  runner.fail('UNSUPPORTED', `makes a trigger whose body is not known`);
  runner.doubtAll(merge([OPAQUE, blindTo([row.rows])]));
}

function followAlone(routine: Routine, runner: Runner): void {
  if (routine.body) {
    const isTrigger = wordAt(routine.options, returnTypeAt(routine.options)) === 'TRIGGER';
    return void invoke(routine, [], runner, () => isTrigger && declareRows(undefined, [], anyColumns(NOTHING), runner));
  }
  runner.fail('UNSUPPORTED', 'defines a routine whose body is not in SQL');
  doubtForeign(routine.statement, runner);
}

/** Whether running a routine could write a table. Only a few engines let a function do so. */
export function mayWrite({ kind, body, statement }: Routine, runner: Runner): boolean {
  if (kind !== 'FUNCTION') return true;
  if (!body) {
    return (
      !!runner.analysis.dialect.oneDatabase &&
      /\b(?:insert\s+into|update\s+\S+\s+set|merge\s+into|create\s+table)\b/i.test(sourceOf(statement.tokens))
    );
  }
  return !isTsql(runner.analysis.dialect) && leavesOf(body).some(({ outline }) => MAY_WRITE.test(outline));
}

/** Runs a routine as the application would, or a trigger as the engine would. */
export function followDefinition(routine: Routine, runner: Runner): void {
  const isFired = routine.kind === 'TRIGGER' || routine.kind === 'RULE';
  runner.analysis.state.isolated(
    () => (isFired ? followTrigger(routine, runner) : followAlone(routine, runner)),
    !isTsql(runner.analysis.dialect),
  );
}

/** Sorts first the routines that no other one names, since running them calls the rest with their real arguments. */
export function inCallingOrder<T extends { routine: Routine }>(waiting: ReadonlyMap<unknown, T>): T[] {
  const all = [...waiting.values()];
  if (all.length < 2) return all;

  const named = new Set(
    all.flatMap(({ routine }) => {
      const tokens = [...routine.options, ...leavesOf(routine.body ?? []).flatMap((leaf) => leaf.tokens)];
      return tokens
        .map(({ text }) => text.toLowerCase())
        .filter((text) => routine.kind === 'TRIGGER' || text !== lastPart(routine.name));
    }),
  );
  return all.sort(by(({ routine }) => Number(routine.kind !== 'TRIGGER' && named.has(lastPart(routine.name)))));
}
