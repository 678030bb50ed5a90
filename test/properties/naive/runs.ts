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

function runOf(key, events) {
  const job = events[0].body.job.name;
  const { parent, extractionError } = newestFacets(events, 'run');
  const { jobType } = newestFacets(events, 'job');
  const { state, ended } = outcome(events);
  const mentions = events.flatMap(listed);
  const on = (side) => mentions.filter((one) => one.side === side).map(({ name }) => name);
  const entries = events.flatMap(({ body }) => body.job.facets?.lineage?.entries ?? []);
  return {
    key,
    job,
    events,
    mentions,
    state,
    ended,
    entries,
    runId: events[0].body.run?.runId,
    started: events[0],
    completed: state === 'COMPLETED' ? ended : undefined,
    // Under the names they were sent with.
    inputs: unique(on('input')),
    outputs: unique([...on('output'), ...entries.map(({ name }) => name)]),
    parentKey: parent && `${parent.job.name} ${parent.run.runId}`,
    // What "the same job" means when one run's claims end another's.
    family: jobType?.integration === 'SPARK' && parent ? parent.job.name : job,
    streaming: jobType?.processingType === 'STREAMING',
    doubtful: Boolean(extractionError),
  };
}

/** Oldest first. A run's `parent` is set only if that has sent events. Each event is given its `run`. */
export function runsOf(facts) {
  const events = facts.filter(({ kind }) => kind === 'run' || kind === 'job');
  const runs = unique(events.map(keyOf)).map((key) =>
    runOf(
      key,
      events.filter((event) => keyOf(event) === key),
    ),
  );
  for (const run of runs) {
    run.parent = runs.find((other) => other.key === run.parentKey);
    for (const event of run.events) event.run = run;
  }
  return runs;
}

/** The facets under a key that a run's events gave one of its outputs, oldest first. */
export const outputFacets = (run, output, key) =>
  run.mentions
    .filter(({ side, name }) => side === 'output' && name === output)
    .flatMap(({ facets }) => facets[key] ?? []);

export const lifecycleOf = (run, output) =>
  outputFacets(run, output, 'lifecycleStateChange').at(-1)?.lifecycleStateChange;

/** The completed RENAMEs between datasets that are not one already. */
export function tableRenames(runs, names) {
  return runs
    .filter(({ completed }) => completed)
    .flatMap((run) =>
      run.outputs
        .filter((output) => lifecycleOf(run, output) === 'RENAME')
        .map((output) => {
          const { previousIdentifier } = outputFacets(run, output, 'lifecycleStateChange').at(-1);
          return { run, from: names.dataset(previousIdentifier.name), to: names.dataset(output) };
        }),
    )
    .filter(({ from, to }) => from !== to);
}
