// Works out expressions and conditions that stand outside any query, and gives values to variables.
import type { Analysis } from '../analysis/analysis.js';
import { asRow, type Contents, isSingle, single, valueOf } from '../analysis/contents.js';
import { blindTo, FILTER, type Flow, merge, NOTHING, TRANSFORMATION, through } from '../analysis/flow.js';
import {
  type Column,
  columnsNamed,
  either,
  flowOf,
  isColumn,
  isOpen,
  place,
  type Relation,
} from '../analysis/relation.js';
import { reportUnplaced } from '../analysis/tables.js';
import type { Variable } from '../analysis/variables.js';
import { isTsql } from '../syntax/dialects.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import { identifier } from '../syntax/tree.js';
import { isName, joined, wordAt } from '../syntax/words.js';
import type { Runner } from './runner.js';
import { textsOf } from './string-values.js';

/** Whether an expression has no query, no call and no variable with lineage. If so, it need not be parsed. */
function isConstant(tokens: readonly Token[], { variables, state }: Analysis): boolean {
  return tokens.every((token, at) => {
    if (token.word === "'") return true;
    if (token.word === 'SELECT' || token.word === 'FROM' || (isName(token) && wordAt(tokens, at + 1) === '(')) {
      return false;
    }
    const variable = variables.find(token.text);
    const contents = variable && state.get(variable);
    return !contents || contents.rows.size + flowOf(contents.items).size === 0;
  });
}

export function valueFrom(tokens: Token[], runner: Runner): Contents {
  const { analysis } = runner;
  const texts = textsOf(tokens, analysis);
  if (isConstant(tokens, analysis)) return single({ flow: NOTHING }, NOTHING, texts);
  const variable = tokens.length === 1 ? analysis.variables.find(tokens[0]?.text ?? '') : undefined;
  if (variable?.contents) return variable.contents;
  const relation = runner.query(joined('SELECT', tokens));
  return single(valueOf(relation), relation.rows, texts);
}

/** The flow of a condition, or of a list of values to compare, as a filter. */
export function conditionFrom(tokens: Token[], runner: Runner): Flow {
  if (isConstant(tokens, runner.analysis)) return NOTHING;
  const { items, rows } = runner.query(
    isTsql(runner.analysis.dialect) ? joined('SELECT 1 WHERE', tokens) : joined('SELECT', tokens),
  );
  return merge([through(flowOf(items), FILTER), rows]);
}

/** A variable, or a part of one. */
export interface AssignmentTarget {
  name: string;
  field?: string;
  /** The target is an array element or a nested field, so the rest of the value stays. */
  isPart?: boolean;
}

export function placeOf(all: readonly Token[]): AssignmentTarget {
  const tokens = /^[:$]$/.test(wordAt(all, 0)) ? all.slice(1) : all;
  const hasField = wordAt(tokens, 1) === '.';
  return {
    name: tokens[0]?.text ?? '',
    field: hasField ? tokens[2]?.text : undefined,
    isPart: tokens.length > (hasField ? 3 : 1),
  };
}

export function placesIn(tokens: readonly Token[]): AssignmentTarget[] {
  return splitAtCommas(tokens).map(placeOf);
}

/** The columns of a relation under the names that a type gives them. */
export function withNames({ items, rows }: Relation, names: readonly string[], analysis: Analysis): Relation {
  const { placed, lost } = place(items, names.length, true);
  const isUnplaced = placed.includes(undefined) && lost.some(isOpen);
  if (isUnplaced) reportUnplaced(lost, analysis);
  const flow = isUnplaced ? blindTo([flowOf(lost)]) : NOTHING;
  return { items: names.map((name, at) => ({ ...(placed[at] ?? { flow }), name })), rows };
}

function withField(
  old: Contents | undefined,
  { field = '', isPart }: AssignmentTarget,
  contents: Contents,
  analysis: Analysis,
): Contents {
  const items = old ? asRow(old) : [];
  const [before] = columnsNamed(items, field);
  const kept = isPart ? (before ?? items.find(isOpen)?.find(field)) : undefined;
  const name = before?.name ?? analysis.spell(identifier(field));
  const column: Column = { ...(kept ? either([kept, { flow: valueOf(contents).flow }]) : valueOf(contents)), name };
  return {
    items: before ? items.map((item) => (item === before ? column : item)) : [...items, column],
    rows: merge([old?.rows ?? NOTHING, contents.rows]),
  };
}

function asType(contents: Contents, { fields }: Variable, analysis: Analysis): Contents {
  const row = fields && (isSingle(contents) ? (contents.items[0] as Column).fields : contents.items);
  return row ? withNames({ items: row, rows: contents.rows }, fields, analysis) : contents;
}

export function assign(target: AssignmentTarget, value: Contents, analysis: Analysis): void {
  const { variables, state, context } = analysis;
  // The name of a block or a routine may stand before that of its variable.
  const isLabelled = target.field !== undefined && !variables.has(target.name) && variables.has(target.field);
  const { name, field, isPart } = isLabelled ? { ...target, name: target.field ?? '', field: undefined } : target;
  const variable = variables.named(name);
  const contents = { ...value, rows: merge([value.rows, context]) };
  if (field !== undefined) state.set(variable, withField(state.get(variable), target, contents, analysis));
  else if (isPart) {
    state.add(variable, single({ flow: through(flowOf(contents.items), TRANSFORMATION) }, contents.rows));
  } else state.set(variable, asType(contents, variable, analysis));
  variable.onAssign?.(field);
}

/** Assigns a row to one record variable, or each of its columns to a variable of its own. */
export function assignRow(
  places: readonly AssignmentTarget[],
  relation: Relation,
  analysis: Analysis,
  texts: readonly Contents['texts'][] = [],
): void {
  const [only, ...others] = places;
  const variable = only && only.field === undefined ? analysis.variables.find(only.name) : undefined;
  const isRow = variable?.kind === 'row' || relation.items.filter(isColumn).length > 1 || relation.items.some(isOpen);
  if (only && others.length === 0 && isRow) {
    return assign(only, { items: relation.items, rows: relation.rows }, analysis);
  }
  const unnamed = places.map(() => '');
  const { items, rows } = withNames(relation, unnamed, analysis);
  places.forEach((each, at) => assign(each, single(items[at] as Column, rows, texts[at]), analysis));
}

/** In T-SQL and MySQL, a query that finds no row leaves its variables as they were. Their old values are then possible. */
export function orAsBefore(places: readonly AssignmentTarget[], analysis: Analysis, work: () => void): void {
  const variables = places.filter(({ field }) => field === undefined).map(({ name }) => analysis.variables.named(name));
  const before = variables.map((variable) => flowOf(analysis.state.get(variable)?.items ?? []));
  work();
  variables.forEach((variable, at) => {
    const now = flowOf(variable.contents?.items ?? []);
    const gone = new Map([...(before[at] ?? NOTHING)].filter(([origin]) => !now.has(origin)));
    if (gone.size > 0) analysis.state.add(variable, single({ flow: blindTo([gone]) }, NOTHING, []));
  });
}
