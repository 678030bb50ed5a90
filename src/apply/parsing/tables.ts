// The tables of a parse request, with their names and schemas as the run saw them.
import { by, groupBy, mapAll, unique } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { SqlContext, SqlTable } from '../../model/facts/sql.js';
import type { KeyedName } from '../../model/identity/naming.js';
import type { Run } from '../../model/runs/run.js';
import type { Step } from '../graph/step.js';
import { type Previews, type Schema, schemaAt, schemaFrom } from './schemas.js';

export interface RequestTable extends SqlTable {
  /** The keys of all the table's names. The first is that of the name in the request. */
  keys: string[];
}

/** `side` is set for a table that the SQL writes, whether or not the run lists it. */
export type TableName = KeyedName & { side?: boolean };

/** The schemas that come with the text, by the key of their table's name. */
export function givenSchemas(step: Step, { tables = [] }: SqlContext): Map<string, Schema> {
  return new Map(
    tables.map(({ columns, partial, ...name }) => [
      step.naming.resolve('dataset', name).key,
      columns.length > 0 ? { columns, partial } : {},
    ]),
  );
}

/** One table for each dataset, however many of its names a run uses. */
export async function tablesOf(
  previews: Previews,
  run: Run,
  names: readonly TableName[],
  given: ReadonlyMap<string, Schema>,
): Promise<RequestTable[]> {
  const at = timeOf((run.span as [Stamp, Stamp])[1]);
  const seen = await mapAll(names, async (name) => ({ name, view: await previews.ofName(name.key) }));
  return [...groupBy(seen, ({ name, view }) => view?.dataset.key ?? name.key).values()].map((ofDataset) => {
    const [{ name, view }] = ofDataset;
    const others = view?.dataset.names.filter(({ key }) => key !== name.key).sort(by(({ key }) => key)) ?? [];
    const keys = [name, ...others].map(({ key }) => key);
    // SQL names a shard or partition itself, where the run has only its series.
    const parts = ofDataset.map((one) => one.name).filter((one) => one.key === name.key && one.name !== name.name);
    const aliases = [...others.map((other) => other.name), ...unique(parts.map((part) => part.name))];
    const isOutput = run.outputs.some(({ key }) => keys.includes(key));
    const side = (!isOutput && ofDataset.some((one) => one.name.side)) || undefined;
    return {
      keys,
      namespace: name.namespace,
      name: name.name,
      written: isOutput || side,
      side,
      aliases: aliases.length > 0 ? aliases : undefined,
      ...(given.get(name.key) ?? (view && (run.static ? schemaFrom : schemaAt)(view, at))),
    };
  });
}
