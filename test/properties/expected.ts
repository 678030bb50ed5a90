// The model's answers at one time, as lines of text. observed.ts puts the server's in the same words.
import { datasetOf } from './naive/identity.js';
import { impactOf } from './naive/impact.js';
import { sorted, unique } from './naive/lists.js';
import { outcome } from './naive/runs.js';

const flag = (on, word) => (on ? ` ${word}` : '');

function assetLines(graph, minuteOf) {
  const common = (asset, tags, owners) => [
    graph.isLive(asset)
      ? `asset ${asset} is live`
      : `asset ${asset} was removed at ${minuteOf(graph.removal(asset).time)}`,
    ...tags.map((tag) => `tag ${asset} ${tag}`),
    ...graph.possibleTags(asset).map((tag) => `possible ${asset} ${tag}`),
    ...owners.map((owner) => `owner ${asset} ${owner}`),
  ];
  const datasets = graph.datasets.flatMap((dataset) =>
    common(dataset, graph.datasetTags(dataset), graph.datasetOwners(dataset)),
  );
  const columns = graph.columns.flatMap((column) => {
    const field = graph.inSchema(column);
    return [
      ...common(column, graph.columnTags(column), graph.columnOwners(column)),
      ...(field ? [`field ${column} ${field.type ?? 'untyped'} nullable=${field.nullable ?? null}`] : []),
      ...(graph.isInTable(column) ? [`listed ${column} under ${datasetOf(column)}`] : []),
    ];
  });
  const renames = graph.likelyRenames.map(({ from, to, status }) => `rename ${from}>${to} ${status}`);
  return [...datasets, ...columns, ...renames];
}

function edgeLines({ datasetEdges, columnEdges }) {
  const words = ({ from, to, job }) => `edge ${from}>${to} ${job ?? 'declared'}`;
  return [
    ...datasetEdges.map((edge) => words(edge) + flag(edge.blind, 'blind') + flag(edge.assumed, 'assumed')),
    ...columnEdges.map(words),
  ];
}

function runLines({ runs, names }, time, minuteOf) {
  return runs
    .filter((run) => run.runId && run.started.time <= time)
    .map((run) => {
      const { state, ended } = outcome(run.events.filter((event) => event.time <= time));
      const span = `${minuteOf(run.started.time)}-${ended ? minuteOf(ended.time) : ''}`;
      const flow = [run.inputs, run.outputs].map((side) => sorted(side.map(names.dataset)).join()).join('>');
      return `run ${run.job} ${run.runId.slice(0, 4)} ${state} ${span} ${flow}`;
    });
}

function impactLines(graph, starts) {
  return starts.flatMap((start) =>
    Object.entries(impactOf(start, graph)).flatMap(([kind, names]) =>
      names.map((name) => `impact ${start} ${kind} ${name}`),
    ),
  );
}

/** Lists and drift take no `asOf`. */
function presentLines(graph, minuteOf) {
  const live = [...graph.datasets, ...graph.columns].filter(graph.isLive);
  const drift = graph.drift.map(({ time, kind, asset, breaking }) => {
    return `drift ${minuteOf(time)} ${kind} ${asset}${flag(breaking, 'breaking')}`;
  });
  const pii = graph.columns.filter((column) => graph.isLive(column) && graph.columnTags(column).includes('pii'));
  const doubted = live.filter((asset) => graph.possibleTags(asset).includes('pii'));
  return [
    ...doubted.map((asset) => `catalog of possible pii ${asset}`),
    ...live.map((asset) => `catalog ${asset}`),
    ...pii.map((column) => `catalog of pii ${column}`),
    ...drift,
  ];
}

export function expected(world, graph, { time, starts, minuteOf }) {
  return unique([
    ...assetLines(graph, minuteOf),
    ...edgeLines(graph),
    ...runLines(world, time, minuteOf),
    ...impactLines(graph, starts),
    ...(time === Infinity ? presentLines(graph, minuteOf) : []),
  ]);
}
