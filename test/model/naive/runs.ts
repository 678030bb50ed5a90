// A run is the union of its events.
import { listed } from './facts.js';
import { unique } from './lists.js';

const STATES = { COMPLETE: 'COMPLETED', FAIL: 'FAILED', ABORT: 'ABORTED' };

const keyOf = ({ kind, digest, body }) => `${body.job.name} ${kind === 'job' ? digest : body.run.runId}`;
const newestFacets = (events, part) => Object.assign({}, ...events.map(({ body }) => body[part]?.facets));

export function outcome(events) {
  const terminal = events.findLast((event) => event.type in STATES);
  return { state: STATES[terminal?.type] ?? 'RUNNING', ended: terminal };
}

function runOf(key, events, names) {
  const job = events[0].body.job.name;
  const { parent, extractionError } = newestFacets(events, 'run');
  const { jobType, lineage } = newestFacets(events, 'job');
  const { state, ended } = outcome(events);
  const mentions = events.flatMap(listed).map((one) => Object.assign(one, { dataset: names.dataset(one.name) }));
  const on = (side) => unique(mentions.filter((one) => one.side === side).map((one) => one.dataset));
  return {
    key,
    job,
    events,
    mentions,
    state,
    ended,
    lineage,
    runId: events[0].body.run?.runId,
    started: events[0],
    completed: state === 'COMPLETED' ? ended : undefined,
    inputs: on('input'),
    outputs: on('output'),
    parentKey: parent && `${parent.job.name} ${parent.run.runId}`,
    // What "the same job" means when one run's claims end another's.
    family: jobType?.integration === 'SPARK' && parent ? parent.job.name : job,
    streaming: jobType?.processingType === 'STREAMING',
    doubtful: Boolean(extractionError),
  };
}

/** Oldest first. A run's `parent` is set only if that has sent events. */
export function runsOf(facts, names) {
  const events = facts.filter(({ kind }) => kind === 'run' || kind === 'job');
  const runs = unique(events.map(keyOf)).map((key) =>
    runOf(
      key,
      events.filter((event) => keyOf(event) === key),
      names,
    ),
  );
  for (const run of runs) run.parent = runs.find((other) => other.key === run.parentKey);
  return runs;
}

/** The newest facet under a key that a run's events gave one of its outputs. */
export const outputFacet = (run, output, key) =>
  run.mentions.findLast(({ side, dataset, facets }) => side === 'output' && dataset === output && facets[key])?.facets[
    key
  ];

/** The dataset that a run renamed to this output. */
export function renamedFrom(run, output, names) {
  const change = outputFacet(run, output, 'lifecycleStateChange');
  if (!run.completed || change?.lifecycleStateChange !== 'RENAME') return undefined;
  const old = names.dataset(change.previousIdentifier.name);
  return old === output ? undefined : old;
}
