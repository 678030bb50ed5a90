// The rows that edges and doubts leave behind when they end, found by comparing each instant with the one before.
import { commands } from './facts.js';
import { datasetOf } from './identity.js';
import { unique } from './lists.js';
import { lifecycleOf, outputFacets } from './runs.js';

/** 'keeps', 'replaces', or nothing if it is not known. */
function modeOf(run, output) {
  const change = lifecycleOf(run, output);
  if (change === 'DROP') return run.parent && !run.parent.ended ? undefined : 'replaces';
  const materialized = outputFacets(run, output, 'dbt_model').at(-1)?.config.materialized;
  if (outputFacets(run, output, 'subset').length > 0 || output.includes('/dt=')) return 'keeps';
  if (materialized === 'table') return 'replaces';
  if (change === 'OVERWRITE') return run.inputs.includes(output) ? undefined : 'replaces';
  return materialized && 'keeps';
}

function writesOf({ runs, names }) {
  return runs
    .filter(({ completed }) => completed)
    .flatMap((run) => run.outputs.map((name) => ({ run, name, dataset: names.dataset(name), mode: modeOf(run, name) })))
    .toSorted((a, b) => a.run.completed.order - b.run.completed.order);
}

/** When such writes count, from an instant on. A job's last one before it counts as then, if its parent ended then. */
function timesOf(writes, end) {
  const before = writes.filter(({ run }) => run.completed.time < end);
  const isLast = (write) =>
    before.findLast(({ run, name }) => run.job === write.run.job && name === write.name) === write;
  return [
    ...before.filter((write) => isLast(write) && write.run.parent?.ended?.time === end).map(() => end),
    ...writes.map(({ run }) => run.completed.time).filter((time) => time >= end),
  ];
}

const keyOf = ({ doubt, job, from, to }) => `${doubt} ${job} ${from} ${to}`;
const sortOf = ({ carries, masked }) => (masked ? 'masked' : carries ? 'values' : 'indirect');

/** By what makes two of them the same edge. A steward's edge leaves no rows. */
function waysIn({ columnEdges, doubts }) {
  const ways = new Map();
  for (const way of [...columnEdges, ...doubts].filter(({ declared }) => !declared)) {
    ways.set(keyOf(way), [...(ways.get(keyOf(way)) ?? []), way]);
  }
  return ways;
}

function covers(later = [], earlier) {
  const sorts = later.map(sortOf);
  return sorts.includes('values') || earlier.every((way) => sorts.includes(sortOf(way)));
}

/** Each way that has ended, with `since` and `until` for its rows, and `doubt` unless they are known to be there. */
export function oldRowsOf(world, structureAt) {
  const { facts, names } = world;
  const instants = unique(facts.map(({ time }) => time)).map((time) => {
    const structure = structureAt(time);
    return { time, structure, ways: waysIn(structure) };
  });
  const writes = writesOf(world);

  /** A column that was left out only between two writes of its job has no rows in doubt. */
  function wasNeverWritten({ doubt, job, from, to }, key, index) {
    const [{ time: end, structure }, output] = [instants[index], datasetOf(to)];
    const goesOn = (edge) => edge.job === job && `${edge.from}*` === from && edge.to === output;
    if (doubt !== 'left out' || !structure.datasetEdges.some(goesOn)) return false;
    const since = instants[instants.slice(0, index).findLastIndex(({ ways }) => !ways.has(key)) + 1].time;
    return !writes
      .filter(({ run, name, dataset }) => run.job === job && dataset === output && lifecycleOf(run, name) !== 'DROP')
      .some(({ run }) => since <= run.completed.time && run.completed.time < end);
  }

  function rowsLeftBy(key, alike, index) {
    const [{ time: end }, [way]] = [instants[index], alike];
    const timesThat = (mode) =>
      timesOf(
        writes.filter((one) => one.dataset === datasetOf(way.to) && one.mode === mode),
        end,
      );
    const released = commands(facts, 'tagsRelease')
      .filter(({ time, body }) => time >= end && [way.to, datasetOf(way.to)].includes(names.assets(body.asset)[0]))
      .map(({ time }) => time);
    const resumed = instants.slice(index).find(({ ways }) => covers(ways.get(key), alike))?.time ?? Infinity;
    const until = Math.min(resumed, ...released, ...timesThat('replaces'));
    const doubt = way.doubt || !timesThat('keeps').includes(end) ? 'old rows' : undefined;
    const rows = alike.map((one) => ({ ...one, doubt, old: true, since: end, until }));
    // A tag with `retained: true` takes plain values for kept unless they are known to be gone.
    const plain = way.doubt ? [] : rows.filter((one) => sortOf(one) === 'values');
    return [...rows, ...plain.map((one) => ({ ...one, doubt: undefined, presumed: true }))];
  }

  return instants.flatMap(({ ways }, index) =>
    [...(instants[index - 1]?.ways ?? [])]
      .filter(([key, alike]) => !alike.every((way) => ways.get(key)?.some((other) => sortOf(other) === sortOf(way))))
      .filter(([key, [way]]) => !wasNeverWritten(way, key, index))
      .flatMap(([key, alike]) => rowsLeftBy(key, alike, index)),
  );
}
