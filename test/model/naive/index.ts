// The naive model: a function from all facts and a time to the answers that the server owes. It shares no code with the
// server, keeps nothing between calls and finds everything by brute force.
import { datedClaims, retirement } from './claims.js';
import { declarationsIn, ruleOf, standingRenames } from './declarations.js';
import { edgesAt } from './edges.js';
import { inOrder } from './facts.js';
import { datasetOf, identity, isColumn } from './identity.js';
import { labelsOf } from './labels.js';
import { unique } from './lists.js';
import { firstNamed } from './named.js';
import { reportsOf } from './reports.js';
import { runsOf } from './runs.js';
import { replay } from './schemas.js';

/** What does not depend on the time asked about. */
export function worldOf(bodies) {
  const facts = inOrder(bodies);
  const names = identity(facts);
  const runs = runsOf(facts, names);

  // A RENAME copies the columns that its old dataset has, which an earlier RENAME may have given it: repeat until stable.
  let world = { facts, names, runs, claims: [], named: new Map(), reports: [] };
  for (let before; before !== fingerprint(world); ) {
    before = fingerprint(world);
    const known = world;
    const claims = datedClaims(facts, runs, names, (dataset, fact) => columnsBefore(known, dataset, fact));
    const named = firstNamed(facts, names, claims);
    const datasets = new Map([...named].filter(([asset]) => !isColumn(asset)));
    world = { facts, names, runs, claims, named, reports: reportsOf(facts, runs, names, datasets) };
  }
  return world;
}

const fingerprint = ({ named, claims }) => JSON.stringify([[...named], claims.map(({ edges }) => edges.length)]);

function tableAfter({ reports, names }, dataset, counts) {
  return replay(
    reports.filter((report) => report.dataset === dataset && counts(report.fact)),
    names,
  );
}

function columnsBefore(world, dataset, fact) {
  const table = tableAfter(world, dataset, ({ order }) => order < fact.order);
  return [...world.named]
    .filter(([asset, since]) => isColumn(asset) && datasetOf(asset) === dataset && since <= fact.time)
    .map(([column]) => column)
    .filter((column) => !table.columns.get(column)?.removed);
}

/** The jobs that write nothing, going by their newest run that names any dataset. */
function readersAt(time, { runs }, past) {
  return unique(runs.map(({ job }) => job))
    .map((job) => runs.findLast((run) => run.job === job && run.started.time <= time && run.mentions.length > 0))
    .filter((run) => run && run.outputs.length === 0 && !retirement(past, run));
}

/** The whole graph at one time, that instant included. */
export function graphAt(world, time) {
  const past = world.facts.filter((fact) => fact.time <= time);
  const assets = [...world.named].filter(([, since]) => since <= time).map(([asset]) => asset);
  const [datasets, columns] = [assets.filter((asset) => !isColumn(asset)), assets.filter(isColumn)];
  const tables = new Map(datasets.map((dataset) => [dataset, tableAfter(world, dataset, (fact) => fact.time <= time)]));
  const inSchema = (column) => tables.get(datasetOf(column)).columns.get(column);
  const removal = (asset) => inSchema(asset)?.removed ?? tables.get(datasetOf(asset)).removed;

  const likelyRenames = [...tables.values()].flatMap((table) => table.renames);
  const graph = {
    past,
    datasets,
    columns,
    inSchema,
    removal,
    isLive: (asset) => !removal(asset),
    drift: [...tables.values()].flatMap((table) => table.drift),
    renames: standingRenames(past, likelyRenames, world.names),
    declarations: declarationsIn(past, world),
    ruleOf: (tag) => ruleOf(past, tag),
    readers: readersAt(time, world, past),
    ...edgesAt(time, world, past, columns),
  };
  return { ...graph, ...labelsOf(graph) };
}
