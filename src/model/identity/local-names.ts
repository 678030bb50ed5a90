// Names that mean something only inside one job, as those of Flink's default catalog and of temporary tables do.
import { isDefined } from '../../base/collections.js';
import { Content } from '../facts/content.js';
import type { DatasetReport, JobEvent, Name, PackedLineage } from '../facts/reports.js';
import { unquoted } from '../schemas/spellings.js';

/** The type of a link to such a name. Unlike a TABLE name, it is not shown in place of the topic's or file's own. */
export const LOCAL = 'LOCAL';

const LOCAL_NAME = /^(?:default_catalog|(?:[^.]+\.)?(?:default_database|global_temp|pg_temp(?:_\d+)?))\.[^()]+$/;
/** StarRocks has a lasting `default_catalog`, so a dataset's own name must have both of Flink's defaults. */
const FLINK_TABLE = /^[`"]?default_catalog[`"]?\.[`"]?default_database[`"]?\./;

export function isLocal({ name }: Name): boolean {
  return LOCAL_NAME.test(unquoted(name));
}

export function withLocalLinks(dataset: DatasetReport): DatasetReport {
  if (!dataset.symlinks?.some(isLocal)) return dataset;
  return { ...dataset, symlinks: dataset.symlinks.map((link) => (isLocal(link) ? { ...link, type: LOCAL } : link)) };
}

/** A dataset that has only a local name gets one that includes its job, and is linked to the local one. */
export function withOwnNames<E extends Pick<JobEvent, 'job' | 'inputs' | 'outputs'>>(event: E): E {
  const { job, inputs, outputs } = event;
  const isAffected = ({ name, symlinks }: DatasetReport): boolean => isDefined(symlinks) || FLINK_TABLE.test(name.name);
  if (!inputs.some(isAffected) && !outputs.some(isAffected)) return event;

  const owned = <N extends Name>(name: N): N =>
    FLINK_TABLE.test(name.name)
      ? { ...name, name: `${unquoted(name.name)} (${job.name.namespace}/${job.name.name})` }
      : name;
  const ownedIn = (lineage: Content<PackedLineage> | undefined): Content<PackedLineage> | undefined =>
    lineage?.value.sources.some(({ name }) => FLINK_TABLE.test(name))
      ? new Content({ ...lineage.value, sources: lineage.value.sources.map(owned) })
      : lineage;
  const own = (sent: DatasetReport): DatasetReport => {
    const dataset = withLocalLinks(sent);
    const [name, columnLineage] = [owned(dataset.name), ownedIn(dataset.columnLineage)];
    const symlinks =
      name === dataset.name ? dataset.symlinks : [...(dataset.symlinks ?? []), { ...dataset.name, type: 'TABLE' }];
    return { ...dataset, name, columnLineage, symlinks };
  };
  const hasOwn = [...inputs, ...outputs].some(({ name }) => FLINK_TABLE.test(name.name));
  const read = hasOwn ? own : withLocalLinks;
  return { ...event, inputs: inputs.map(read), outputs: outputs.map(read) };
}
