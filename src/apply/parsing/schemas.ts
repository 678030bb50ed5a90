// The schemas that SQL is read against, as a step's facts will leave them.
import { by, getOrAdd, indexBy, least, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { EARLIEST, FOREVER, firstDifference, isLive, type Micros, type Period, valueAt } from '../../base/time.js';
import type { SqlTable } from '../../model/facts/sql.js';
import type { ColumnState, DatasetView } from '../../model/graph/state.js';
import { fold } from '../../model/schemas/spellings.js';
import { deriveDataset } from '../derive/dataset.js';
import type { Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import { type Group, groupOf } from '../identity/links.js';

export type Schema = Pick<SqlTable, 'columns' | 'partial'>;

export function schemaAt({ columns }: DatasetView, at: Micros): Schema {
  const listed = columns.filter(({ shapes, life }) => valueAt(shapes, at) && isLive(life, at));
  if (listed.length === 0) return {};
  const byKey = indexBy(listed, ({ key }): string | undefined => key);
  // A rename that only a reader saw removes nothing, but the old name is gone all the same.
  const renamed = new Set(listed.map(({ rename }) => rename?.from));
  const positionOf = (column: ColumnState): number =>
    valueAt((byKey.get(column.rename?.from) ?? column).shapes, at)?.position ?? 0;
  return {
    columns: listed
      .filter(({ key }) => !renamed.has(key))
      .sort(by(positionOf))
      .map(({ name, parent }) => ({ name, parent: byKey.get(parent)?.name })),
    // Without a catalog, dbt lists only the columns that are documented, and no types.
    partial: listed.every(({ shapes }) => valueAt(shapes, at)?.type === undefined) || undefined,
  };
}

/** When a schema with types first listed its columns. */
function firstTypedAt({ columns }: DatasetView): Micros {
  const times = columns.flatMap(({ shapes }) => shapes.find(({ value }) => value?.type !== undefined)?.at ?? []);
  return least(times, FOREVER);
}

/** The schema for a job event. That describes the job from then on, so a table's first later scan counts too. */
export function schemaFrom(view: DatasetView, at: Micros): Schema {
  const first = firstTypedAt(view);
  return schemaAt(view, first === FOREVER ? at : Math.max(at, first));
}

/** A text that tells whether two schemas differ for the parser. It ignores letter case, on which sources disagree. */
export function schemaSignature({ columns, partial }: Schema): string | undefined {
  return columns && JSON.stringify([columns.map(({ name, parent }) => [fold(name), Boolean(parent)]), partial]);
}

/** No column differs before this time, which spares comparing the schemas of a long history one by one. */
function firstChangeOf(before: DatasetView, after: DatasetView): Micros {
  const old = indexBy(before.columns, ({ key }) => key);
  const times = after.columns.map((column) => {
    const was = old.get(column.key);
    old.delete(column.key);
    if (!was) return column.since;
    if (was.name !== column.name || was.parent !== column.parent || was.rename?.from !== column.rename?.from) {
      return EARLIEST;
    }
    const index = column.shapes.findIndex((shape, at) => JSON.stringify(shape) !== JSON.stringify(was.shapes[at]));
    const shapes = [was, column].map((one) => one.shapes[index < 0 ? column.shapes.length : index]?.at ?? FOREVER);
    return least(shapes, firstDifference(was.life, column.life));
  });
  return old.size > 0 ? EARLIEST : least(times, FOREVER);
}

/** The period in which a run would see another schema or other names of the table. */
export function changedPeriod(before: DatasetView | undefined, after: DatasetView): Period | undefined {
  const namesOf = ({ dataset }: DatasetView): string => String(keysOf(dataset.names).sort());
  if (!before || namesOf(before) !== namesOf(after)) return { since: EARLIEST, until: FOREVER };
  const columns = [...before.columns, ...after.columns];
  const earliest = firstChangeOf(before, after);
  const times = unique(columns.flatMap(({ shapes, life }) => [...shapes.map(({ at }) => at), ...life])).filter(
    (at) => at >= earliest,
  );
  const differs = (at: Micros): boolean =>
    schemaSignature(schemaAt(before, at)) !== schemaSignature(schemaAt(after, at));
  const since = times.sort((a, b) => a - b).find(differs);
  return since === undefined ? undefined : { since, until: times[times.findLastIndex(differs) + 1] ?? FOREVER };
}

/** True if job events from before the first scan would see another schema. */
export function hasOtherFirstSchema(before: DatasetView, after: DatasetView): boolean {
  const firstOf = (view: DatasetView): string =>
    `${firstTypedAt(view)} ${schemaSignature(schemaAt(view, firstTypedAt(view)))}`;
  return Math.min(firstTypedAt(before), firstTypedAt(after)) < FOREVER && firstOf(before) !== firstOf(after);
}

/** Claims are made before datasets are derived, so this derives early the datasets whose schemas may have changed. */
export class Previews {
  private readonly known = new Map<string, Promise<DatasetView | undefined>>();

  constructor(
    private readonly step: Step,
    private readonly views: Views,
  ) {}

  mayHaveChanged(group: Group): boolean {
    return group.some(({ key, dataset }) => {
      const causes = this.step.stale.dataset.get(key);
      return dataset === undefined || causes?.has('schema') || causes?.has('identity');
    });
  }

  /** Undefined for a name that no fact has mentioned. */
  ofName(name: string): Promise<DatasetView | undefined> {
    return getOrAdd(this.known, name, async () => {
      const { step, views } = this;
      if (!(await step.records.get(name))) return undefined;
      const group = await groupOf(step, name);
      return this.mayHaveChanged(group) ? deriveDataset(step, views, group) : views.ofName(name);
    });
  }
}
