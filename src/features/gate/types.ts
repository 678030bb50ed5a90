// Parses a run's SQL with types. That is done before and after a change, and only what differs is held against it.
import type { Step } from '../../apply/graph/step.js';
import { Views } from '../../apply/graph/views.js';
import { parserInputOf } from '../../apply/parsing/answers.js';
import { parseRequestOf } from '../../apply/parsing/parse-request.js';
import { Previews, schemaAt, schemaSignature } from '../../apply/parsing/schemas.js';
import { getOrAdd, mapAll } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { type Micros, PRESENT, valueAt } from '../../base/time.js';
import type { ParserInput, SqlAnswer, SqlColumn, SqlParser, SqlTable } from '../../model/facts/sql.js';
import type { DatasetView } from '../../model/graph/state.js';
import type { Run } from '../../model/runs/run.js';
import { fold } from '../../model/schemas/spellings.js';

/** The columns that tables are about to get, by the key of their dataset. */
export type ComingColumns = ReadonlyMap<string, SqlColumn[]>;

interface Prepared {
  input: ParserInput;
  tables: { table: SqlTable; view: DatasetView | undefined }[];
}

function typed(table: SqlTable, view: DatasetView | undefined, at: Micros, coming: SqlColumn[] | undefined): SqlTable {
  // SQL files bring the schemas that their statements see, which need not be the last ones.
  const isOwnSchema = view && schemaSignature(table) === schemaSignature(schemaAt(view, PRESENT));
  if (coming && isOwnSchema) return { ...table, columns: coming, partial: undefined };
  const known = coming ?? view?.columns.map(({ name, shapes }) => ({ name, type: valueAt(shapes, at)?.type })) ?? [];
  const types = new Map(known.map(({ name, type }) => [fold(name), type]));
  return { ...table, columns: table.columns?.map((column) => ({ ...column, type: types.get(fold(column.name)) })) };
}

/** It reads the graph as one step has it. `answers` may be shared with the parsers of other steps. */
export class TypedParser {
  private readonly previews: Previews;
  private readonly prepared = new Map<string, Promise<Prepared | undefined>>();

  constructor(
    private readonly step: Step,
    private readonly parser: SqlParser,
    private readonly answers: Map<string, Promise<SqlAnswer>>,
  ) {
    this.previews = new Previews(step, new Views(step));
  }

  /** The keys of the datasets that a run lists or its SQL names, but for those that it writes. */
  async inputsOf(run: Run): Promise<string[]> {
    const { tables = [] } = (await this.prepare(run)) ?? {};
    return tables.flatMap(({ table, view }) => (view && !table.written ? view.dataset.key : []));
  }

  /** With the types that the run's tables have at a time. Undefined if it has no SQL to parse. */
  async parse(run: Run, at: Micros, coming?: ComingColumns): Promise<SqlAnswer | undefined> {
    const prepared = await this.prepare(run);
    if (!prepared) return undefined;
    const tables = prepared.tables.map(({ table, view }) =>
      typed(table, view, at, view && coming?.get(view.dataset.key)),
    );
    const question = { ...prepared.input, tables, typed: true };
    return getOrAdd(this.answers, keyOf(question), () => this.parser.parse(question));
  }

  private prepare(run: Run): Promise<Prepared | undefined> {
    const { step, previews } = this;
    return getOrAdd(this.prepared, run.key, async () => {
      const request = await parseRequestOf(step, previews, run);
      if (!request) return undefined;
      const tables = await mapAll(request.tables, async ({ keys: [key = ''], ...table }) => ({
        table,
        view: await previews.ofName(key),
      }));
      return { input: await parserInputOf(step, run, request), tables };
    });
  }
}
