import { by, flatMapAll, indexBy, isDefined, mapAll } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import { endOf } from '../../base/stamp.js';
import { valueAt } from '../../base/time.js';
import type { NewestFacets } from '../../model/runs/run.js';
import { ASPECT, timelinesOf } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { subjectsOf } from '../lineage/neighbours.js';
import type { Dataset, Job, Reader } from '../reader/reader.js';
import { facetsIn } from '../runs/read.js';

/** The newest of each facet that any source had sent by the asset's moment. */
export async function facetsOf(reader: Reader, { state, moment }: Dataset | Job): Promise<JsonObject> {
  const timelines =
    state.kind === 'job'
      ? [await Timeline.open(reader, state.key, state.key)]
      : await timelinesOf(reader, await subjectsOf(reader, state));
  const reported = await flatMapAll(timelines, (timeline) =>
    mapAll(
      timeline.aspects.filter((aspect) => aspect.startsWith(ASPECT.facet)),
      async (aspect): Promise<NewestFacets[number] | undefined> => {
        const point = await timeline.last(aspect, endOf(moment.at));
        return point && [aspect.slice(ASPECT.facet.length), point.stamp, point.value];
      },
    ),
  );
  return facetsIn(reader, [
    ...indexBy(reported.filter(isDefined).sort(by(([, stamp]) => stamp)), ([key]) => key).values(),
  ]);
}

const SCHEMES = {
  TABLE:
    /^(?:postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|oracle|db2|snowflake|bigquery|redshift|trino|presto|hive|awsathena|clickhouse|teradata|cassandra|databricks|duckdb|arn:aws:glue)\b/i,
  FILE: /^(?:file|s3[an]?|gs|hdfs|abfss?|wasbs?|dbfs|s?ftp)\b/i,
  TOPIC: /^(?:kafka|pubsub|kinesis|pulsar)\b/i,
};

export function datasetKindOf({ state, moment }: Dataset): string | undefined {
  const isTable = state.links.some(({ type }) => type === 'TABLE');
  const reported = valueAt(state.kinds, moment.at) ?? (isTable ? 'TABLE' : undefined);
  return reported ?? Object.entries(SCHEMES).find(([, scheme]) => scheme.test(state.namespace))?.[0];
}
