// Turns the schemas of a proposed change into snapshots. Drift compares a source only with its own last report, so each
// table is first reported with its current schema, as a baseline.
import { flatMapAll, getOrAdd, indexBy, sameItems } from '../../base/collections.js';
import { FIRST_STAMP, stampOf } from '../../base/stamp.js';
import { type Micros, PRESENT, valueAt } from '../../base/time.js';
import { Content } from '../../model/facts/content.js';
import type { Field, Name, Snapshot } from '../../model/facts/reports.js';
import type { ParsedOutput } from '../../model/facts/sql.js';
import { fold } from '../../model/schemas/spellings.js';
import { findAsset, liveColumnsOf } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset, Reader } from '../../query/reader/reader.js';

const SOURCE = 'proposed change';
/** A column with no known type gets this one, since a schema without types would be taken for a partial one. */
const SOME_TYPE = 'unknown';

async function schemaOf(reader: Reader, name: Name): Promise<Field[]> {
  const dataset = await findAsset<Dataset>(reader, { dataset: name }, NOW);
  const columns = dataset ? await liveColumnsOf(reader, dataset) : [];
  const names = indexBy(columns, ({ key }): string | undefined => key);
  const renamed = new Set(columns.map(({ state }) => state.rename?.from));
  return columns.flatMap(({ key, state }) => {
    const shape = valueAt(state.shapes, PRESENT);
    if (!shape || renamed.has(key)) return [];
    const parent = names.get(state.parent)?.state.name;
    return { name: state.name, parent, type: shape.type, nullable: shape.nullable };
  });
}

function snapshotOf(namespace: string, datasets: Snapshot['datasets']): Snapshot {
  return { type: 'snapshot', stamp: FIRST_STAMP, source: SOURCE, namespace, datasets };
}

export class SchemaPlanner {
  private readonly reported = new Set<string>();

  constructor(private time: Micros) {}

  /** Keeps, of the background snapshots, only the tables that have no schema yet. */
  background(reader: Reader, snapshots: readonly Snapshot[]): Promise<Snapshot[]> {
    return flatMapAll(snapshots, async ({ namespace, datasets }) => {
      const unknown = await flatMapAll(datasets, async (dataset) => {
        const fields = await schemaOf(reader, { namespace, name: dataset.name });
        return fields.some(({ type }) => type !== undefined) ? [] : [dataset];
      });
      return unknown.length > 0
        ? [{ ...this.dated(snapshotOf(namespace, unknown)), source: `${SOURCE}, background` }]
        : [];
    });
  }

  /** A snapshot that gives a table the columns that its new SQL makes, or none if it has exactly those already. */
  async definedBy(reader: Reader, { namespace, name, columns }: ParsedOutput): Promise<Snapshot[]> {
    const old = await schemaOf(reader, { namespace, name });
    const made = indexBy(columns, (column) => fold(column.name));
    const isKept = (field: Field): boolean =>
      made.has(fold(field.name)) || (field.parent !== undefined && made.has(fold(field.name.split('.')[0] as string)));
    const [kept, known] = [old.filter(isKept), new Set(old.map((field) => fold(field.name)))];
    const added = columns.filter((column) => !known.has(fold(column.name)));
    const fields = [...kept, ...added.map((column) => ({ name: column.name }))];
    const isSame = sameItems(fields, old) && old.some(({ type }) => type !== undefined);
    return isSame || fields.length === 0 ? [] : [snapshotOf(namespace, [{ name, schema: new Content(fields) }])];
  }

  async plan(reader: Reader, snapshots: readonly Snapshot[]): Promise<{ baselines: Snapshot[]; changes: Snapshot[] }> {
    const current = new Map<string, Snapshot['datasets'][number][]>();
    const changes = await flatMapAll(snapshots, async (snapshot) => {
      const { namespace } = snapshot;
      const datasets = await flatMapAll(snapshot.datasets, async (dataset) => {
        const old = await schemaOf(reader, { namespace, name: dataset.name });
        const id = JSON.stringify([namespace, dataset.name]);
        if (!dataset.schema) return [dataset];
        if (old.length > 0 && !this.reported.has(id)) {
          getOrAdd(current, namespace, () => []).push({ name: dataset.name, schema: new Content(old) });
        }
        this.reported.add(id);
        const types = new Map(old.map(({ name, type }) => [fold(name), type]));
        const fields = dataset.schema.value.map((field) => ({
          ...field,
          type: field.type ?? types.get(fold(field.name)) ?? SOME_TYPE,
        }));
        return [{ ...dataset, schema: new Content<Field[]>(fields) }];
      });
      return [{ ...snapshot, source: SOURCE, datasets }];
    });
    const baselines = [...current].map(([namespace, datasets]) => this.dated(snapshotOf(namespace, datasets)));
    return { baselines, changes: changes.map((snapshot) => this.dated(snapshot)) };
  }

  private dated(snapshot: Snapshot): Snapshot {
    return { ...snapshot, stamp: stampOf(this.time++, 0, '') };
  }
}
