// What a commit of events will need from the store, so that one statement can fetch it all.
import { isDefined, unique } from '../common/collections.js';
import type { Content } from '../facts/content.js';
import type { JobEvent, Observation } from '../facts/reports.js';
import { REGISTER_KEY } from '../findings/finding.js';
import type { Naming } from '../identity/naming.js';
import { recordKeysOf, runKeysOf } from '../intake/job-events.js';
import type { Sought } from '../journal/head.js';
import { VERSIONS_KEY } from '../policy/versions.js';
import type { Draft } from '../store/cache.js';

/** A smaller content is quicker to send again than to ask about. */
const LARGE = 1000;
/** Among more events, a look first costs each too little to be worth a wrong guess. */
const FEW = 20;

function jobEventsIn(observations: readonly Observation[]): JobEvent[] {
  return observations.map(({ report }) => report).filter((report) => report.type === 'job');
}

function largeContentsOf({ payload, report }: Observation): Content[] {
  const lineage = report.type === 'job' ? report.outputs.map(({ columnLineage }) => columnLineage) : [];
  return [...payload.parts, ...lineage.filter(isDefined)].filter(({ text }) => text.length > LARGE);
}

/** All but the facts, and only what the cache lacks. */
export function soughtFor(observations: readonly Observation[], naming: Naming, cache: Draft): Omit<Sought, 'facts'> {
  const events = jobEventsIn(observations);
  const lacking = (keysOf: typeof runKeysOf): string[] =>
    unique(events.flatMap((event) => keysOf(naming, event))).filter((key) => !cache.has(key));
  const digests = unique(observations.flatMap(largeContentsOf).map(({ digest }) => digest));
  return {
    contents: digests.filter((digest) => !cache.isStored(digest)),
    runs: lacking(runKeysOf),
    records: [...lacking(recordKeysOf), ...[VERSIONS_KEY, REGISTER_KEY].filter((key) => !cache.has(key))],
  };
}

/** True if a look would most likely find nothing: the events are few, and the only unknown runs are those they start. */
export function isPredictable(observations: readonly Observation[], naming: Naming, sought: Sought): boolean {
  if (observations.length > FEW || sought.records.length > 0) return false;
  const started = jobEventsIn(observations)
    .filter(({ eventType }) => eventType === 'START')
    .map((event) => runKeysOf(naming, event)[0]);
  return sought.runs.every((key) => started.includes(key));
}
