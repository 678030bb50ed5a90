// A template can seldom be rendered whole without a warehouse. What is missing is taken from SQL that dbt compiled from it.
import { sameItems } from '../../../src/base/collections.js';
import type { Node } from './artifacts.js';
import { PLACEHOLDER } from './jinja/values.js';
import { compiledCodeOf, cteOf, isEphemeral } from './project.js';
import { compactSql, withoutFilters, withoutLastSemicolon } from './sql-text.js';
import type { Rendering } from './templates/renderer.js';

/** Replaces unrendered Jinja. The parser takes it for a column that it cannot find, and doubts only what uses it. */
const UNRENDERED = 'unrendered_jinja';
const IS_LIST_OR_TABLE = new RegExp(
  String.raw`(?:\b(?:select|distinct)|,) ?${UNRENDERED} ?(?:,|from\b)|\b(?:from|join) ${UNRENDERED}|^${UNRENDERED}`,
  'i',
);

/** Strips the leading WITH for comparing SQL, since dbt adds one for ephemeral models if the model has none. */
const withoutWith = (sql: string): string => compactSql(sql).replace(/^with\b(?: recursive\b)?[ ,]*/i, '');

/** Matches a rendering against compiled SQL. Returns what dbt put in each placeholder in turn, or undefined. */
function fillsOf({ text }: Rendering, sql: string): [id: string, fill: string][] | undefined {
  const [first = '', ...rest] = withoutWith(text).split(PLACEHOLDER);
  if (!sql.startsWith(first.trimEnd())) return undefined;
  const fills: [string, string][] = [];
  let at = first.trimEnd().length;
  for (let index = 0; index < rest.length; index += 2) {
    const next = rest[index + 1]?.trim() ?? '';
    const found = index + 2 === rest.length ? sql.length - next.length : sql.indexOf(next, at);
    if (found < at || !sql.startsWith(next, found)) return undefined;
    fills.push([rest[index] as string, sql.slice(at, found)]);
    at = found + next.length;
  }
  return at === sql.length ? fills : undefined;
}

/** What dbt put in each placeholder of a rendering, by its id. Undefined on a mismatch. */
export function fit(rendering: Rendering, sql: string): Map<string, string> | undefined {
  const fills = fillsOf(rendering, sql);
  return fills && new Map(fills);
}

/** The SQL of `next`, a rendering with the same placeholders as `shown`. Each is filled as `sql` has it. */
export function refilled(next: Rendering, shown: Rendering, sql: string): string | undefined {
  const [fills = [], text] = [fillsOf(shown, sql), compactSql(next.text)];
  const ids = [...text.matchAll(PLACEHOLDER)].map(([, id]) => id);
  if (
    !sameItems(
      ids,
      fills.map(([id]) => id),
    )
  ) {
    return undefined;
  }
  let at = 0;
  return withEphemerals(
    text.replace(PLACEHOLDER, () => fills[at++]?.[1] ?? ''),
    next.named,
  );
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

export function filledIn(
  { text, named }: Rendering,
  fills: ReadonlyMap<string, string> = new Map(),
): string | undefined {
  const sql = text.replace(PLACEHOLDER, (_, id: string) => fills.get(id) ?? UNRENDERED);
  return IS_LIST_OR_TABLE.test(withoutFilters(sql).replace(/ ,/g, ',')) ? undefined : withEphemerals(sql, named);
}

/** A node's compiled SQL without the ephemeral models that dbt put before it, in the form that `fit` takes. */
export function ownPartOf(node: Node, compiled: string): string {
  return withoutWith(node.extra_ctes.reduce((sql, cte) => sql.replace(cte.sql ?? '', ''), compiled));
}

/** The first rendering that has SQL of its own, and matches. */
export function shownAmong(renderings: readonly Rendering[], own: string): Rendering | undefined {
  return renderings.find((rendering) => /[^\s\d\uE000\uE001]/.test(rendering.text) && fit(rendering, own));
}
