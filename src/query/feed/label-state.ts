import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { type Label, labelOf, rolledUpAs, shownLabels, tagName } from '../../model/labels/labels.js';
import { statement } from '../../store/neo4j/statements.js';
import { nameConditions } from '../catalog/filters.js';
import type { Reader } from '../reader/reader.js';

export interface LabelledAsset {
  key: string;
  labels: Label[];
}

const LABEL_STATE = statement<LabelledAsset>('query/feed/label-state');

export interface StateFilter {
  tags?: readonly string[] | null;
  namespace?: string | null;
  prefix?: string | null;
}

/** What the feed's additions and removals add up to. Removed assets keep their labels, so they are here too. */
export async function labelledAssets(reader: Reader, filter: StateFilter): Promise<LabelledAsset[]> {
  const datasets = nameConditions(reader.naming, 'dataset', filter);
  const jobs = nameConditions(reader.naming, 'job', filter);
  const any =
    filter.tags?.map(tagName).flatMap((tag) => {
      const possible = labelOf('possible', tag);
      return [labelOf('tag', tag), possible, rolledUpAs(possible)];
    }) ?? null;
  const rows = await reader.cypher.run(LABEL_STATE, {
    namespace: datasets.namespace,
    jobNamespace: jobs.namespace,
    prefix: datasets.prefix,
    datasets: datasets.from,
    datasetsEnd: datasets.before,
    jobs: jobs.from,
    jobsEnd: jobs.before,
    any,
    limit: LIMITS.labelStateAssets + 1,
  });
  if (rows.length > LIMITS.labelStateAssets) {
    throw new InvalidInput(
      `More than ${LIMITS.labelStateAssets} assets match. Narrow it by tags, namespace or prefix.`,
    );
  }
  return rows.map(({ key, labels }) => ({
    key,
    labels: shownLabels(labels).filter((label) => any?.includes(label) ?? true),
  }));
}
