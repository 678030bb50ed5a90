// The types in a run's SQL. They are worked out before and after a change, and only what differs is held against it.
import type { Step } from '../../apply/graph/step.js';
import { Views } from '../../apply/graph/views.js';
import { parserInputOf } from '../../apply/parsing/answers.js';
import { parseRequestOf } from '../../apply/parsing/parse-request.js';
import { Previews } from '../../apply/parsing/schemas.js';
import { getOrAdd, mapAll } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { type Micros, valueAt } from '../../base/time.js';
import type { SqlParser, SqlTable, Typing } from '../../model/facts/sql.js';
import type { Run } from '../../model/runs/run.js';
import { fold } from '../../model/schemas/spellings.js';

export class Typings {
  private readonly known = new Map<string, Promise<Typing | undefined>>();

  constructor(private readonly parser: SqlParser) {}

  /** With the types that the run's tables have at a time. Undefined if its SQL cannot be read. */
  async of(step: Step, run: Run, at: Micros): Promise<Typing | undefined> {
    const previews = new Previews(step, new Views(step));
    const request = await parseRequestOf(step, previews, run);
    if (!request) return undefined;
    const tables = await mapAll(request.tables, async ({ keys: [key = ''], ...table }): Promise<SqlTable> => {
      const { columns = [] } = (await previews.ofName(key)) ?? {};
      const types = new Map(columns.map(({ name, shapes }) => [fold(name), valueAt(shapes, at)?.type]));
      return { ...table, columns: table.columns?.map((column) => ({ ...column, type: types.get(fold(column.name)) })) };
    });
    const question = { ...(await parserInputOf(step, run, request)), tables, typed: true };
    return getOrAdd(this.known, keyOf(question), async () => (await this.parser.parse(question)).typing);
  }
}
