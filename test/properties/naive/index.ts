// The naive model: a function from all facts and a time to the answers that the server owes. It shares no code with the
// server, and finds everything by brute force.
import { copyClaims, datedClaims, retirement } from './claims.js';
import { declarationsIn, reviewed, ruleOf } from './declarations.js';
import { doubtsAt } from './doubts.js';
import { edgesAt } from './edges.js';
import { digestOf, inOrder } from './facts.js';
import { datasetNames, datasetOf, isColumn, withColumnNames } from './identity.js';
import { labelsOf } from './labels.js';
import { unique } from './lists.js';
import { firstNamed } from './named.js';
import { oldRowsOf } from './old-rows.js';
import { absencesOf, reportsOf } from './reports.js';
import { runsOf, tableRenames } from './runs.js';
import { replay } from './schemas.js';

/** What does not depend on the time asked about. */
export function worldOf(bodies) {
  const facts = inOrder(bodies);
  // A command withdraws what its names meant when it was received, whichever links come or go later.
  const received = bodies.map(digestOf);
  for (const fact of facts.filter(({ kind }) => kind === 'command')) {
    const then = datasetNames(facts.filter(({ digest }) => received.indexOf(digest) < received.indexOf(fact.digest)));
    fact.meant = (asset) => withColumnNames(then, []).assets(asset)[0];
  }
  const runs = runsOf(facts);
  const reports = reportsOf(facts, runs, datasetNames(facts));
  const names = withColumnNames(datasetNames(facts), reports);
  const world = { facts, runs, reports, names, claims: datedClaims(facts, runs, names) };
  world.named = firstNamed(world);

  // A RENAME copies the columns that its old dataset has at that instant, which another RENAME may have given it.
  const renames = tableRenames(runs, names);
  const ofRuns = world.claims;
  for (let before; before !== JSON.stringify([...world.named]); ) {
    before = JSON.stringify([...world.named]);
    const copies = renames.flatMap((rename) =>
      copyClaims(facts, rename, liveColumns(world, rename.from, rename.run.completed.time), names),
    );
    world.claims = [...ofRuns, ...copies];
    world.named = firstNamed(world);
  }
  return world;
}

const assetsAt = ({ named }, time) => [...named].filter(([, since]) => since <= time).map(([asset]) => asset);

function tableAt({ facts, reports, names, named }, dataset, time) {
  const all = [
    ...reports.filter((report) => report.dataset === dataset),
    ...absencesOf(facts, names, dataset, named.get(dataset)),
  ];
  return replay(
    all.filter(({ fact }) => fact.time <= time),
    names,
  );
}

function liveColumns(world, dataset, time) {
  const { columns } = tableAt(world, dataset, time);
  return assetsAt(world, time).filter(
    (asset) => isColumn(asset) && datasetOf(asset) === dataset && !columns.get(asset)?.removed,
  );
}

/** The jobs that write nothing, going by their newest run that names any dataset. */
function readersAt(time, { runs, names }, past) {
  const naming = runs.filter((run) => run.started.time <= time && run.inputs.length + run.outputs.length > 0);
  return unique(runs.map(({ job }) => job))
    .map((job) => naming.findLast((run) => run.job === job))
    .filter((run) => run?.outputs.length === 0 && !retirement(past, run.job, run.started))
    .map(({ job, inputs }) => ({ job, inputs: inputs.map(names.dataset) }));
}

/** The assets, edges and doubts of one time. */
function structureAt(world, time) {
  const past = world.facts.filter((fact) => fact.time <= time);
  const assets = assetsAt(world, time);
  const [datasets, columns] = [assets.filter((asset) => !isColumn(asset)), assets.filter(isColumn)];
  const tables = new Map(datasets.map((dataset) => [dataset, tableAt(world, dataset, time)]));
  const inSchema = (column) => tables.get(datasetOf(column)).columns.get(column);
  const removal = (asset) => inSchema(asset)?.removed ?? tables.get(datasetOf(asset)).removed;
  const structure = {
    past,
    datasets,
    columns,
    inSchema,
    removal,
    isLive: (asset) => !removal(asset),
    // A removed dataset still shows the columns that it had, and their labels.
    isInTable: (column) => !inSchema(column)?.removed,
    drift: [...tables.values()].flatMap((table) => table.drift),
    ...edgesAt(time, world, past, columns),
  };
  return { ...structure, doubts: doubtsAt(structure) };
}

/** The whole graph at one time, that instant included. */
export function graphAt(world, time) {
  const structure = structureAt(world, time);
  const { past, datasets, columns } = structure;
  // The one thing that is kept between calls, since it takes a look at every instant.
  world.oldRows ??= oldRowsOf(world, (instant) => structureAt(world, instant));

  // A rename counts from the first that is heard of the new column, so that this is never without the old one's tags.
  const likelyRenames = datasets
    .flatMap((dataset) => tableAt(world, dataset, Infinity).renames)
    .filter(({ to }) => columns.includes(to))
    .map((rename) => reviewed(rename, past, world.names));
  const graph = {
    ...structure,
    likelyRenames,
    renames: likelyRenames.filter(({ status }) => status !== 'REJECTED'),
    declarations: declarationsIn(past, world, columns),
    ruleOf: (tag) => ruleOf(past, tag),
    readers: readersAt(time, world, past),
    oldRows: world.oldRows.filter(({ since, until }) => since <= time && (time < until || until === Infinity)),
  };
  return { ...graph, ...labelsOf(graph) };
}
