// The compiled SQL of an incremental model shows one branch of `is_incremental()`, and its table has rows of both.
import { unique } from '../../../src/base/collections.js';
import type { Node } from './artifacts.js';
import { PLACEHOLDER } from './jinja/values.js';
import { compiledCodeOf, cteOf, isEphemeral, rawCodeOf } from './project.js';
import { compactSql, withoutFilters, withoutLastSemicolon } from './sql-text.js';
import type { Renderer, Rendering } from './templates/renderer.js';

export interface Branches {
  /** The SQL of the branches that the compiled SQL does not show. A branch that could not be rendered is undefined. */
  others: (string | undefined)[];
  /** The nodes that `ref` or `source` name in any branch. */
  named: Node[];
}

/** Replaces unrendered Jinja. The parser takes it for a column that it cannot find, and doubts only what uses it. */
const UNRENDERED = 'unrendered_jinja';
const IS_LIST_OR_TABLE = new RegExp(
  String.raw`(?:\b(?:select|distinct)|,) ?${UNRENDERED} ?(?:,|from\b)|\b(?:from|join) ${UNRENDERED}|^${UNRENDERED}`,
  'i',
);
const BRANCHING = /\bis_incremental\b|\b(?:should_)?full_refresh\b(?!\s*=[^=])|\b(?:get|load|load_cached)_relation\b/i;

/** Strips the leading WITH for comparing SQL, since dbt adds one for ephemeral models if the model has none. */
const withoutWith = (sql: string): string => compactSql(sql).replace(/^with\b(?: recursive\b)?[ ,]*/i, '');

/** Matches a rendering against compiled SQL. Returns what dbt put in each placeholder, or undefined on a mismatch. */
function fit({ text }: Rendering, sql: string): Map<string, string> | undefined {
  const [first = '', ...rest] = withoutWith(text).split(PLACEHOLDER);
  if (!sql.startsWith(first.trimEnd())) return undefined;
  const fills = new Map<string, string>();
  let at = first.trimEnd().length;
  for (let index = 0; index < rest.length; index += 2) {
    const next = rest[index + 1]?.trim() ?? '';
    const found = index + 2 === rest.length ? sql.length - next.length : sql.indexOf(next, at);
    if (found < at || !sql.startsWith(next, found)) return undefined;
    fills.set(rest[index] as string, sql.slice(at, found));
    at = found + next.length;
  }
  return at === sql.length ? fills : undefined;
}

/** Puts the ephemeral models that the SQL refers to before it, as CTEs. Each already holds those that it needs. */
export function withEphemerals(sql: string, named: readonly Node[]): string {
  const ctes = named
    .filter(isEphemeral)
    .map((node) => `${cteOf(node)} as (\n${compiledCodeOf(node) ?? `select * from ${UNRENDERED}`}\n)`);
  return ctes.length > 0
    ? `with ${ctes.join(',\n')}\nselect * from (\n${withoutLastSemicolon(sql)}\n) as dbt_model`
    : sql;
}

function sqlOf({ text, named }: Rendering, fills: ReadonlyMap<string, string> = new Map()): string | undefined {
  const sql = text.replace(PLACEHOLDER, (_, id: string) => fills.get(id) ?? UNRENDERED);
  return IS_LIST_OR_TABLE.test(withoutFilters(sql).replace(/ ,/g, ',')) ? undefined : withEphemerals(sql, named);
}

/** Whether a branch adds lineage. One that only filters rows adds none, unless the filter reads another table. */
function differs(own: Rendering, other: Rendering): boolean {
  return (
    withoutFilters(own.text) !== withoutFilters(other.text) || other.named.some((node) => !own.named.includes(node))
  );
}

export function branchesOf(renderer: Renderer, node: Node, compiled: string): Branches {
  const template = rawCodeOf(node);
  const branches = renderer.shared.macros.sourcesBehind(template).some((source) => BRANCHING.test(source));
  if (node.config?.materialized !== 'incremental' || !branches) return { others: [], named: [] };
  const [first = [], later = []] = [true, false].map((isFirst) =>
    renderer.renderAll(template, node, { isFirst, hidesLoops: true }),
  );
  const named = unique([...first, ...later].flatMap((rendering) => rendering.named));
  const own = withoutWith(node.extra_ctes.reduce((sql, cte) => sql.replace(cte.sql ?? '', ''), compiled));
  const shown = [...later, ...first].find(
    (rendering) => /[^\s\d\uE000\uE001]/.test(rendering.text) && fit(rendering, own),
  );
  // A condition whose outcome the compiled SQL shows must have had the same outcome in the other branch.
  const agree = (a: Rendering, b: Rendering): boolean =>
    [...a.choices].every(([condition, way]) => (b.choices.get(condition) ?? way) === way);
  if (shown) {
    const others = (later.includes(shown) ? first : later).filter(
      (other) => agree(shown, other) && differs(shown, other),
    );
    return { others: unique(others.map((other) => sqlOf(other, fit(shown, own)))), named };
  }
  // Nothing says which branch was compiled, so both count, unless they are alike.
  const pairs = first.flatMap((one) =>
    later.filter((other) => agree(one, other)).map((other) => [one, other] as const),
  );
  const isLost = ({ text }: Rendering): boolean => text.replace(PLACEHOLDER, '') === '';
  const unlike = pairs.filter(([one, other]) => differs(one, other) || isLost(one)).flat();
  return { others: unique(unlike.map((rendering) => sqlOf(rendering))), named };
}
