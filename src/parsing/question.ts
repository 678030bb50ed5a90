// What a run asks of the parser, and whether that has been answered.
import { by, groupBy, mapAll, unique } from '../common/collections.js';
import { sha256, shortDigest } from '../common/digest.js';
import { type Stamp, timeOf } from '../common/stamp.js';
import { Content } from '../facts/content.js';
import { textAt } from '../facts/json.js';
import type { ParseKey } from '../facts/reports.js';
import type { SqlAnswer, SqlContext, SqlTable } from '../facts/sql.js';
import type { Step } from '../graph/step.js';
import type { KeyedName } from '../identity/naming.js';
import { isSeries } from '../identity/parts.js';
import type { KnownParse, Run } from '../runs/run.js';
import { contextOf } from './context.js';
import { knownParse } from './parses.js';
import { outlineOf, type Previews, type Schema, schemaAt } from './schemas.js';

export interface Table extends SqlTable {
  /** The keys of all its names. The first is that of the one it is asked under. */
  keys: string[];
}

export interface Question {
  key: Content<ParseKey>;
  tables: Table[];
  /** Absent while it is pending. */
  parse?: KnownParse;
}

type Text = Pick<ParseKey, 'sql' | 'dialect'> & SqlContext;

function textOf(facet: unknown): Text | null {
  const query = textAt(facet, 'query');
  return query?.trim() ? { sql: sha256(query), dialect: textAt(facet, 'dialect'), ...contextOf(facet) } : null;
}

/** The outputs that SQL may add to. A `lineage` facet is a full account already. */
export function parsedOutputs(run: Run): Run['outputs'] {
  return run.explicit ? [] : run.outputs.filter(({ explicitLineage }) => explicitLineage.length === 0);
}

/** The schemas that come with the text, by the key of their table's name. */
function givenSchemas(step: Step, { tables = [] }: Text): Map<string, Schema> {
  return new Map(
    tables.map(({ columns, partial, ...name }) => [
      step.naming.resolve('dataset', name).key,
      columns.length > 0 ? { columns, partial } : {},
    ]),
  );
}

/** One table for each dataset, however many of its names a run uses. */
async function tablesOf(
  previews: Previews,
  run: Run,
  names: readonly KeyedName[],
  given: ReadonlyMap<string, Schema>,
): Promise<Table[]> {
  const at = timeOf((run.span as [Stamp, Stamp])[1]);
  const seen = await mapAll(names, async (name) => ({ name, view: await previews.ofName(name.key) }));
  return [...groupBy(seen, ({ name, view }) => view?.dataset.key ?? name.key).values()].map((alike) => {
    const [{ name, view }] = alike;
    const others = view?.dataset.names.filter(({ key }) => key !== name.key).sort(by(({ key }) => key)) ?? [];
    const keys = [name, ...others].map(({ key }) => key);
    // SQL names a shard or partition itself, where the run has only its series.
    const parts = alike.map((one) => one.name).filter((one) => one.key === name.key && one.name !== name.name);
    const aliases = [...others.map((other) => other.name), ...unique(parts.map((part) => part.name))];
    return {
      keys,
      namespace: name.namespace,
      name: name.name,
      written: run.outputs.some(({ key }) => keys.includes(key)) || undefined,
      aliases: aliases.length > 0 ? aliases : undefined,
      ...(given.get(name.key) ?? (view && schemaAt(view, at))),
    };
  });
}

async function ask(step: Step, { sql, dialect, defaults }: Text, tables: Table[]): Promise<Question> {
  const key = new Content<ParseKey>({
    sql,
    dialect,
    defaults,
    tables: tables.map(({ namespace, name, written, aliases, ...schema }) => {
      const outline = outlineOf(schema);
      return { namespace, name, written, aliases, schema: outline && shortDigest(outline) };
    }),
  });
  return { key, tables, parse: await knownParse(step, key.digest) };
}

/**
 * Only a parse tells which tables the SQL reads besides those that the run lists. If anything is known of them, a
 * second question includes them.
 */
export async function questionOf(step: Step, previews: Previews, run: Run): Promise<Question | undefined> {
  const facet = run.sql?.[1];
  const text = facet && parsedOutputs(run).length > 0 && (await step.contents.gist(facet, 'sql', textOf));
  if (!text) return undefined;
  const listed = await mapAll([...run.outputs, ...run.inputs], ({ key }) => step.dataset(key));
  const given = givenSchemas(step, text);
  const first = await ask(step, text, await tablesOf(previews, run, listed, given));
  if (!first.parse) return first;
  const unlisted = await step.contents.gist(first.parse.answer, 'unlisted', (answer: SqlAnswer) => answer.unlisted);
  if (unlisted.length === 0) return first;

  const keyed = unlisted.map((name) => ({ ...name, key: step.naming.resolve('dataset', name).key }));
  const tables = await tablesOf(previews, run, [...listed, ...keyed], given);
  const isKnown = tables.some((table, index) =>
    index < first.tables.length
      ? isSeries(table) && table.aliases?.length !== first.tables[index]?.aliases?.length
      : table.columns || table.aliases,
  );
  return isKnown ? ask(step, text, tables) : { ...first, tables };
}
