import { by, flatMapAll, least } from '../../base/collections.js';
import { FIRST_STAMP, timeOf } from '../../base/stamp.js';
import { type Dated, isLive, type Micros } from '../../base/time.js';
import { BY_NAME } from '../../model/graph/sort-keys.js';
import { jobOf } from '../../model/graph/sources.js';
import type { ColumnState, DatasetState, DatasetView } from '../../model/graph/state.js';
import type { Drift } from '../../model/schemas/drift.js';
import type { KnownSchemas } from '../../store/documents/known-schemas.js';
import type { Watch } from '../../store/documents/replay.js';
import { type Agreed, ASPECT, timelinesOf, undatedValue } from '../../store/documents/subjects.js';
import type { Timeline } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import { type Group, linksWithin, shownName } from '../identity/links.js';
import { LifeFinder } from '../schemas/dataset-life.js';
import { replaySchemas } from '../schemas/replay-schemas.js';
import { assignedTo } from './assigned-labels.js';
import { deriveColumns } from './columns.js';
import { withLapses } from './rule-outs.js';
import { datedTexts, declarationsOf, overlay, reportedEnvironment, streamedDescriptions } from './value-periods.js';

/** A completed RENAME, as the new dataset sees it. */
export interface Copy {
  /** The key of the old name. */
  from: string;
  at: Micros;
  job?: string;
  run?: string;
  columns: ColumnState[];
}

/** The renames that led to a dataset, oldest first. */
export function copiesInto(views: Views, group: Group, timelines: readonly Timeline[]): Promise<Copy[]> {
  const renames = timelines.flatMap((timeline) =>
    timeline.changes(ASPECT.renamedFrom).map((point) => ({
      from: undatedValue(point),
      stamp: point.stamp,
      at: timeOf(point.stamp),
      run: point.run,
      job: jobOf(timeline.source),
    })),
  );
  return flatMapAll(
    renames.filter(({ from }) => group.every(({ key }) => key !== from)).sort(by(({ stamp }) => stamp)),
    async ({ stamp: _, ...rename }) => {
      const { columns = [] } = (await views.ofName(rename.from)) ?? {};
      return [{ ...rename, columns: columns.filter(({ life }) => isLive(life, rename.at)) }];
    },
  );
}

export interface DerivedDataset extends DatasetView {
  group: Group;
  drift: Drift[];
  watches: Watch[];
  familiar: KnownSchemas;
  agreed: Agreed;
  /** The keys of the names that the dataset was renamed to, whose columns are copied from its own. */
  successors: string[];
}

function newestTexts(timelines: readonly Timeline[]): Agreed {
  const newest: Agreed = {};
  for (const aspect of [ASPECT.description, ASPECT.readersDescription, ASPECT.kind]) {
    for (const { stamp, value } of timelines.flatMap((timeline) => timeline.changes(aspect).slice(-1))) {
      if (stamp > (newest[aspect]?.[1] ?? FIRST_STAMP)) newest[aspect] = [value, stamp];
    }
  }
  return newest;
}

/** Derives a dataset, its columns and its drift at all times, from all that was reported under its names. */
export async function deriveDataset(step: Step, views: Views, group: Group): Promise<DerivedDataset> {
  // Sorting fixes the order in which one fact's reports on two of the names are applied.
  const timelines = await timelinesOf(step, group.toSorted(BY_NAME));
  const { history, spellings, watches, familiar, agreed } = await replaySchemas(step, group, timelines);
  const keepsNames = group.every(({ key }) => !step.stale.dataset.get(key)?.has('identity'));
  const { life, drift } = await new LifeFinder(step, group, timelines, watches, keepsNames).find();
  const declarations = await withLapses(step, group, await declarationsOf(step, group, timelines, watches));
  const assigned = await assignedTo(step.records, 'dataset', group);
  const copies = await copiesInto(views, group, timelines);
  const copied = copies.flatMap(({ at, columns }) => columns.map(({ name }): [string, Micros] => [name, at]));
  const edits = group.flatMap(({ descriptions }) => descriptions.filter(({ column }) => column === undefined));
  const texts = (aspect: string): Promise<Dated<string | null>[]> => datedTexts(step, timelines, aspect);
  const shown = shownName(group);

  const dataset: DatasetState = {
    kind: 'dataset',
    key: group[0].key,
    namespace: shown.namespace,
    name: shown.name,
    names: group.map(({ key, namespace, name }) => ({ key, namespace, name })) as DatasetState['names'],
    links: linksWithin(group),
    since: group[0].since,
    confirmedAt: least(group.map(({ confirmedAt }) => confirmedAt)),
    life,
    declarations: [...declarations.filter(({ column }) => column === undefined), ...assigned()],
    descriptions: overlay(overlay(await texts(ASPECT.readersDescription), await texts(ASPECT.description)), edits),
    kinds: overlay(await texts(ASPECT.kind), []),
    environment: await reportedEnvironment(step, timelines),
    versions: history.versions.map(([source, times]) => [source, [...times]]),
  };
  const streamed = await streamedDescriptions(step, timelines);
  return {
    group,
    dataset,
    columns: deriveColumns({ group, history, spellings, declarations, assigned, copied, streamed }),
    drift: [...history.drift, ...drift],
    watches,
    familiar,
    agreed: { [ASPECT.schema]: agreed, ...newestTexts(timelines) },
    successors: timelines.flatMap((timeline) => timeline.changes(ASPECT.renamedTo).map(undatedValue)),
  };
}
