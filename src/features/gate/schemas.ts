// Turns the schemas of a proposed change into snapshots. Drift compares a source only with its own last report, so each
// table is first reported with its current schema, as a baseline.
import { familyOf, isUnknown } from '../../../ingestors/sql/typing/families.js';
import { by, flatMapAll, getOrAdd, indexBy } from '../../base/collections.js';
import { FIRST_STAMP, stampOf } from '../../base/stamp.js';
import { type Micros, PRESENT, valueAt } from '../../base/time.js';
import { Content } from '../../model/facts/content.js';
import type { Field, Name, Snapshot } from '../../model/facts/reports.js';
import type { ParsedOutput, SqlColumn } from '../../model/facts/sql.js';
import { fold } from '../../model/schemas/spellings.js';
import { UNKNOWN_TYPE } from '../../model/schemas/types.js';
import { findAsset, liveColumnsOf } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset, Reader } from '../../query/reader/reader.js';

const SOURCE = 'proposed change';

/** What a table's SQL makes of it. The typings list its columns before and after the change, where those are known. */
export interface Definition {
  output: ParsedOutput;
  before?: readonly SqlColumn[];
  after?: readonly SqlColumn[];
}

export async function schemaOf(reader: Reader, name: Name, at: Micros = PRESENT): Promise<Field[]> {
  const dataset = await findAsset<Dataset>(reader, { dataset: name }, NOW);
  const columns = dataset ? await liveColumnsOf(reader, dataset) : [];
  const names = indexBy(columns, ({ key }): string | undefined => key);
  const renamed = new Set(columns.map(({ state }) => state.rename?.from));
  return columns.flatMap(({ key, state }) => {
    const shape = valueAt(state.shapes, PRESENT);
    if (!shape || renamed.has(key)) return [];
    const parent = names.get(state.parent)?.state.name;
    const { type } = valueAt(state.shapes, at) ?? {};
    return { name: state.name, parent, type, nullable: shape.nullable };
  });
}

/**
 * A column's type after the change. What the warehouse reported stays if the SQL gives the same type as before, so that
 * a wrong inference does no harm.
 */
function typeAfter(reported: string | undefined, before: string | undefined, after: string | undefined): string {
  const isKnown = after !== undefined && !isUnknown(after);
  const hasOnlyFamily = isKnown && !after.includes('(') && familyOf(after) === familyOf(reported ?? UNKNOWN_TYPE);
  const stays = hasOnlyFamily || after === before || after === undefined || (before === undefined && !isKnown);
  return stays ? (reported ?? UNKNOWN_TYPE) : isKnown ? after : UNKNOWN_TYPE;
}

export function isSameSchema(a: readonly Field[], b: readonly Field[]): boolean {
  return a.length === b.length && a.every(({ name, type }, at) => name === b[at]?.name && type === b[at].type);
}

export function snapshotOf(namespace: string, datasets: Snapshot['datasets']): Snapshot {
  return { type: 'snapshot', stamp: FIRST_STAMP, source: SOURCE, namespace, datasets };
}

export class SchemaPlanner {
  private readonly reported = new Set<string>();

  /** The last moment before the change. Background schemas count as known by then. */
  before: Micros;

  constructor(private time: Micros) {
    this.before = time - 1;
  }

  /** Keeps, of the background snapshots, only the tables that have no schema yet. */
  async background(reader: Reader, snapshots: readonly Snapshot[]): Promise<Snapshot[]> {
    const kept = await flatMapAll(snapshots, async ({ namespace, datasets }) => {
      const unknown = await flatMapAll(datasets, async (dataset) => {
        const fields = await schemaOf(reader, { namespace, name: dataset.name });
        return fields.some(({ type }) => type !== undefined) ? [] : [dataset];
      });
      return unknown.length > 0
        ? [{ ...this.dated(snapshotOf(namespace, unknown)), source: `${SOURCE}, background` }]
        : [];
    });
    this.before = this.time - 1;
    return kept;
  }

  /** The columns that its new SQL gives a table. */
  async definedBy(reader: Reader, { output, before = [], after = [] }: Definition): Promise<Field[]> {
    const old = await schemaOf(reader, { namespace: output.namespace, name: output.name }, this.before);
    const [reported, was, is] = [old, before, after].map((fields) => indexBy(fields, (field) => fold(field.name))) as [
      Map<string, Field>,
      Map<string, SqlColumn>,
      Map<string, SqlColumn>,
    ];
    const made = new Set(output.columns.map((column) => fold(column.name)));
    const topOf = (field: Field): string =>
      fold(field.parent === undefined ? field.name : (field.name.split('.')[0] as string));
    const kept = old.filter((field) => made.has(fold(field.name)) || made.has(topOf(field)));
    const added = output.columns.flatMap((column): Field[] =>
      reported.has(fold(column.name)) ? [] : [{ name: column.name }],
    );
    const places = new Map([...is.keys()].map((column, place) => [column, place]));
    return [...kept, ...added].sort(by((field) => places.get(topOf(field)) ?? places.size)).map((field) => {
      const key = fold(field.name);
      return { ...field, type: typeAfter(field.type, was.get(key)?.type, is.get(key)?.type) };
    });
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
          type: field.type ?? types.get(fold(field.name)) ?? UNKNOWN_TYPE,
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
