import { analyse } from '../../../ingestors/sql/analyse.js';
import type { ParsedInput, SqlAnswer, SqlTable } from '../../../src/model/facts/sql.js';

export const NAMESPACE = 'warehouse';

/** Columns are separated by spaces, and a dotted one is a field. */
export function table(name: string, columns?: string, more: Partial<SqlTable> = {}): SqlTable {
  const fields = columns?.split(' ').map((path) => ({ name: path, parent: /(.*)\./.exec(path)?.[1] }));
  return { namespace: NAMESPACE, name, columns: fields, ...more };
}

export function written(name: string, columns?: string, more: Partial<SqlTable> = {}): SqlTable {
  return table(name, columns, { written: true, ...more });
}

export const USERS = table('db.raw.users', 'id email name country');
export const ORDERS = table('db.raw.orders', 'id user_id amount placed');
export const PEOPLE = table('db.raw.people', 'id profile profile.email profile.city items items.sku tags');
export const BARE = table('db.raw.bare');

export function ask(sql: string, dialect = 'postgres', tables: SqlTable[] = [written('db.mart.out')]): SqlAnswer {
  const usual = [USERS, ORDERS, PEOPLE, BARE].filter(({ name }) => !tables.some((other) => other.name === name));
  return analyse({ sql, dialect, tables: [...usual, ...tables] });
}

const short = ({ name }: { name: string }) => name.split('.').at(-1);

/** Such as `users.email:transformation#`, where `#` is masking. A plain copy has no mark. */
function inputsText(inputs: ParsedInput[]): string {
  return inputs
    .map((input) => {
      const marks = input.transformations.map(
        ({ subtype, masking }) => `${subtype?.toLowerCase()}${masking ? '#' : ''}`,
      );
      return `${short(input)}.${input.field}${marks.join() === 'identity' ? '' : `:${marks.join('+')}`}`;
    })
    .join(' ');
}

/** The first output's columns, with `$rows`, `$blind`, `$more` and `$gaps` wherever they are not empty.
 * A blind table has after it the only columns that it can reach.
 */
export function summary({ outputs: [output], gaps }: SqlAnswer): Record<string, string> {
  const notes = {
    $rows: inputsText(output?.dataset ?? []),
    $blind: output?.blind
      .map((table) => `${short(table)}${table.columns ? `(${table.columns.join()})` : ''}`)
      .join(' '),
    $more: output && !output.allColumns ? 'columns' : '',
    $gaps: [...new Set(gaps.map(({ kind }) => kind))].join(' '),
  };
  return Object.fromEntries([
    ...(output?.columns ?? []).map(({ name, inputs }) => [name, inputsText(inputs)]),
    ...Object.entries(notes).filter(([, text]) => text),
  ]);
}

export type Case = [sql: string, expected: Record<string, string>, dialect?: string, tables?: SqlTable[]];

export function summarise([sql, , dialect, tables]: Case): Record<string, string> {
  return summary(ask(sql, dialect, tables));
}

/** For `test.each`, which would take a missing last argument for a callback. */
export function cases(list: Case[]): [sql: string, each: Case][] {
  return list.map((each) => [each[0].replace(/\s+/g, ' '), each]);
}

/** An answer without its expressions, which follow the text's spacing and literals. */
export function lineageOf(answer: SqlAnswer): string {
  return JSON.stringify(answer, (key, value) => (key === 'expression' ? undefined : value));
}
