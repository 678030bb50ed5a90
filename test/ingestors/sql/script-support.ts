// Follows a script as a run's SQL and as a file, and tells where the values of each column go.
import { expect, test } from '@jest/globals';
import { interpret } from '../../../ingestors/formats/sql-files/index.js';
import { analyse } from '../../../ingestors/sql/analyse.js';
import { dialectNamed } from '../../../ingestors/sql/syntax/dialects.js';
import { uniqueBy } from '../../../src/base/collections.js';
import type { ParserInput, SqlAnswer, SqlContext, SqlTable } from '../../../src/model/facts/sql.js';
import { NAMESPACE, table } from './support.js';

export const SCHEMAS = {
  'raw.users': 'id email name country',
  'raw.orders': 'id user_id amount note',
  'mart.a': 'x y',
  'mart.b': 'x y',
  'mart.c': 'x y',
};

function tablesFor(dialect: string) {
  const { twoParts, folds } = dialectNamed(dialect) ?? {};
  const spell = (text: string) => (folds === 'upper' ? text.toUpperCase() : text);
  return Object.entries(SCHEMAS).map(([name, columns]) => table(spell(twoParts ? name : `db.${name}`), spell(columns)));
}

const short = ({ name }: { name: string }) => name.split('.').at(-1);

/** `a.x<users.email` is a flow of values, with `#` if it is masked. `a.x?users` and `a?users` are doubts. */
export function flowsIn(answers: SqlAnswer[]): string {
  const flows = answers.flatMap(({ outputs }) =>
    outputs.flatMap((output) => [
      ...output.columns.flatMap(({ name, inputs }) =>
        inputs.flatMap((input) => {
          const direct = input.transformations.filter(({ type }) => type === 'DIRECT');
          const mask = direct.every(({ masking }) => masking) ? '#' : '';
          return direct.length > 0 ? `${short(output)}.${name}<${short(input)}.${input.field}${mask}` : [];
        }),
      ),
      ...output.blind.flatMap(
        (source) =>
          source.columns?.map((name) => `${short(output)}.${name}?${short(source)}`) ??
          `${short(output)}?${short(source)}`,
      ),
    ]),
  );
  return [...new Set(flows.map((flow) => flow.toLowerCase()))].sort().join(' ');
}

/** Each table of `mart` is an output. */
export function asRun(sql: string, dialect: string, more: Partial<ParserInput> = {}): SqlAnswer {
  const tables = tablesFor(dialect).map((each) => ({ ...each, written: /mart/i.test(each.name) }));
  return analyse({ sql, dialect, tables, ...more });
}

/** What `ingest sql` would send, and what the server would make of each job. */
export async function asFiles(texts: string[], dialect: string) {
  const tables = tablesFor(dialect);
  const known = {
    canRead: async () => true,
    names: async (kind: string) => (kind === 'datasets' ? tables.map(({ name }) => name) : []),
    schemas: async () => new Map(tables.map(({ name, columns = [] }) => [name, { fields: columns, partial: false }])),
    outputs: async () => new Map(),
  };
  const files = texts.map((text, index) => ({ name: `${index}.sql`, path: `${index}.sql`, text }));
  const options = { namespace: NAMESPACE, dialect, database: dialectNamed(dialect)?.twoParts ? undefined : 'db' };
  const { events, problems, gaps } = await interpret(known, files, options, { schemas: true });
  const jobs = events.map(([, { job, inputs = [], outputs = [] }]) => {
    const { query, headwater } = (job.facets?.sql ?? {}) as { query: string; headwater: SqlContext };
    const listed = [...inputs, ...outputs].map((dataset) => ({
      ...[...(headwater.tables ?? []), ...tables].find(({ name }) => name === dataset.name),
      namespace: dataset.namespace,
      name: dataset.name,
      written: outputs.includes(dataset),
    }));
    const { defaults, routines } = headwater;
    const ask = (all: SqlTable[]) => analyse({ sql: query, dialect, defaults, routines, tables: all });
    // The server asks again with the tables that the event does not list, or not as outputs.
    const { unlisted, alsoWrites = [] } = ask(listed);
    const more = [...unlisted, ...alsoWrites].map((each) => tables.find(({ name }) => name === each.name) ?? each);
    const all = uniqueBy([...listed, ...more], ({ name }) => name);
    const answer = ask(
      all.map((each) => (alsoWrites.some(({ name }) => name === each.name) ? { ...each, written: true } : each)),
    );
    return { name: job.name, query, routines, inputs: inputs.map(short), outputs: outputs.map(short), answer };
  });
  const remarks = [...problems, ...gaps].map(({ where, message }) => `${where} ${message}`);
  return { jobs, remarks, flows: flowsIn(jobs.map(({ answer }) => answer)) };
}

/** `asFile` is given where a file's flows are not those of a run. */
export type ScriptCase = [title: string, sql: string, flows: string, asFile?: string];

/** Both ways give the flows, and have a gap only if there is a doubt. */
export function testScripts(title: string, dialect: string, list: ScriptCase[]): void {
  test.each(list.map((each) => [`${title}: ${each[0]}`, each] as const))(
    '%s',
    async (_, [, sql, flows, asFile = flows]) => {
      const [run, file] = [asRun(sql, dialect), await asFiles([sql], dialect)];
      expect({ run: flowsIn([run]), file: file.flows }).toEqual({ run: flows, file: asFile });
      const gaps = [run, ...file.jobs.map(({ answer }) => answer)].flatMap((answer) =>
        answer.gaps.map(({ message }) => message),
      );
      expect(flows.includes('?') ? [] : [...gaps, ...file.remarks]).toEqual([]);
    },
  );
}
