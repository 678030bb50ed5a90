// Tables that a dbt project has stopped building, and that are still in the warehouse.
import { by, flatMapAll, isDefined, mapAll } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { endOf, LAST_STAMP, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { TestRoster } from '../../model/facts/reports.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { statement } from '../../store/neo4j/statements.js';
import { lastOutputsOf } from '../lineage/neighbours.js';
import { datasetsNamed, isLiveThen } from '../reader/find.js';
import { NOW } from '../reader/moment.js';
import { type Listing, wholeListing } from '../reader/pages.js';
import type { Dataset, Reader } from '../reader/reader.js';
import { lastWrittenAt, timelinesAbout } from '../runs/record.js';
import { nameConditions } from './filters.js';

const ENDED_JOBS = statement<{ key: string }>('query/catalog/ended-jobs');
const LEFT = `${ASPECT.facet}dbt_left`;

/** What one job has said of a table: that it is in a project, or that it has left one. */
interface ProjectStatus {
  at: Micros;
  project: string | undefined;
  role: 'left' | 'built' | 'source';
}

async function lastStatusOf(reader: Reader, timeline: Timeline, at: Micros): Promise<ProjectStatus | undefined> {
  const listed = await timeline.last(ASPECT.testRoster, endOf(at));
  // The first notice since the last listing counts, since a late manifest may give the same notice earlier.
  const left = await timeline.next(LEFT, listed?.stamp ?? '');
  if (left?.value && timeOf(left.stamp) <= at) {
    return { at: timeOf(left.stamp), project: textAt(await reader.contents.get(left.value), 'project'), role: 'left' };
  }
  const { project } = listed ? await reader.contents.get<TestRoster>(listed.value) : {};
  const role = project?.ids.every((id) => id.startsWith('source.')) ? 'source' : 'built';
  return listed && project && { at: timeOf(listed.stamp), project: project.name, role };
}

/** When a table's model left its project. Undefined once the table is gone, or something else builds it. */
export async function orphanedAt(reader: Reader, dataset: Dataset): Promise<Micros | undefined> {
  const timelines = isLiveThen(dataset) ? await timelinesAbout(reader, dataset) : [];
  if (!timelines.some(({ aspects }) => aspects.includes(LEFT))) return undefined;
  const statuses = (await mapAll(timelines, (one) => lastStatusOf(reader, one, dataset.moment.at))).filter(isDefined);
  const left = statuses.sort(by(({ at }) => at)).findLast(({ role }) => role === 'left');
  if (!left) return undefined;
  const takesOver = ({ at, project, role }: ProjectStatus): boolean =>
    project === left.project ? role !== 'left' && at >= left.at : role === 'built';
  const written = await lastWrittenAt(reader, dataset);
  return statuses.some(takesOver) || (written !== undefined && written > left.at) ? undefined : left.at;
}

export function listOrphans(reader: Reader): Listing<Dataset> {
  const find = async (): Promise<Dataset[]> => {
    const jobs = await reader.cypher.run(ENDED_JOBS, { ...nameConditions(reader.naming, 'job', {}) });
    const names = await flatMapAll(jobs, ({ key }) => lastOutputsOf(reader, key, LAST_STAMP));
    return flatMapAll(await datasetsNamed(reader, names, NOW), async (dataset) =>
      (await orphanedAt(reader, dataset)) === undefined ? [] : [dataset],
    );
  };
  return wholeListing('orphans', find);
}
