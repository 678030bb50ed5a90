// Jobs that copy columns as they are.

import { groupBy } from '../../../src/base/collections.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { SqlAnswer } from '../../../src/model/facts/sql.js';
import type { JobEvent } from '../../../src/model/openlineage/events.js';
import { analyse } from '../../sql/analyse.js';
import { quoted } from '../../sql/syntax/dialects.js';
import type { Tables } from './scripts.js';

export interface Copy {
  from: string;
  to: string;
  columns: [from: string, to: string][];
}

/** A dataset's name as SQL spells it. */
export function spelled(table: string, dialect: string): string {
  return table.replace(/[^.]+/g, (part) => quoted(part, dialect));
}

/** States a copy as an INSERT, since SQL also tells the server that the other columns get nothing. */
export function copyEvent(job: Name, namespace: string, dialect: string, { from, to, columns }: Copy): JobEvent {
  const [sources, targets] = [0, 1].map((side) => columns.map((pair) => quoted(pair[side] ?? '', dialect)).join(', '));
  const query = `INSERT INTO ${spelled(to, dialect)} (${targets}) SELECT ${sources} FROM ${spelled(from, dialect)}`;
  return {
    job: { ...job, facets: { sql: { query, dialect } } },
    inputs: from === to ? [] : [{ namespace, name: from }],
    outputs: [{ namespace, name: to }],
  };
}

/**
 * Finds the copies from written views to their base tables, in the columns that a view shows unchanged. `sqlOf` returns
 * a view's query, or undefined for a table.
 */
export async function throughViews(
  written: readonly string[],
  { namespace, dialect, columnsOf }: { namespace: string; dialect: string; columnsOf: Tables['columnsOf'] },
  sqlOf: (view: string) => Promise<string | undefined> | string | undefined,
): Promise<Copy[]> {
  const [reached, copies]: [Set<string>, Copy[]] = [new Set(written), []];
  for (const name of reached) {
    const sql = await sqlOf(name);
    if (sql === undefined) continue;
    const ask = (read: Name[]): SqlAnswer => {
      const tables = read.map((table) => ({ ...table, columns: columnsOf(table.name)?.map((one) => ({ name: one })) }));
      return analyse({ sql, dialect, tables: [{ namespace, name, written: true }, ...tables] });
    };
    const pairs = (ask(ask([]).unlisted).outputs[0]?.columns ?? []).flatMap((column) =>
      column.inputs
        .filter(({ transformations }) => transformations.every(({ subtype }) => subtype === 'IDENTITY'))
        .map((input) => ({ to: input.name, pair: [column.name, input.field] as [string, string] })),
    );
    for (const [to, own] of groupBy(pairs, (one) => one.to)) {
      copies.push({ from: name, to, columns: own.map(({ pair }) => pair) });
      reached.add(to);
    }
  }
  return copies;
}
