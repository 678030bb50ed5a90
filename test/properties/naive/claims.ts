// What each run claims about each output, and from when to when that holds.
import { commands } from './facts.js';
import { datasetOf, pathOf } from './identity.js';
import { earliest, latest, unique } from './lists.js';
import { outputFacets } from './runs.js';

/** One statement of a column edge, judged alone. */
export function judged(transformations = [], olderType) {
  const direct = transformations.filter(({ type }) => type === 'DIRECT');
  const masked = direct.length > 0 ? direct.every(({ masking }) => masking) : olderType === 'MASKED';
  return { carries: direct.length > 0 || transformations.length === 0, masked };
}

/** The column edges and whole-output dependencies in a `columnLineage`, or in an entry of the `lineage` facet. */
function statements(output, fields = {}, wholes = [], names) {
  const sources = (input) => names.columns(input.name, input.field);
  const edges = Object.entries(fields).flatMap(([target, { inputFields, inputs, transformationType }]) =>
    (inputFields ?? inputs).flatMap((input) =>
      sources(input).flatMap((from) =>
        names.columns(output, target).map((to) => ({ from, to, ...judged(input.transformations, transformationType) })),
      ),
    ),
  );
  return [...edges, ...wholes.flatMap(sources).map((from) => ({ from, to: output, whole: true }))];
}

/** The `lineage` facet is a full account even where it lists nothing. */
function statedOutright(entries, output, names) {
  const columnEdges = entries.flatMap(({ fields }) => statements(output, fields, [], names));
  const inputs = entries.flatMap(({ inputs }) => inputs.map(({ name }) => names.dataset(name)));
  const sources = unique([...inputs, ...columnEdges.map(({ from }) => datasetOf(from))]);
  return [
    { kind: 'dataset', edges: sources.map((from) => ({ from, to: output, assumed: false })) },
    ...(columnEdges.length > 0 ? [{ kind: 'column', edges: columnEdges }] : []),
  ];
}

export const columnLineageOf = (run, name, names) =>
  outputFacets(run, name, 'columnLineage').flatMap(({ fields, dataset }) =>
    statements(names.dataset(name), fields, dataset, names),
  );

function inferred(run, name, names) {
  const columnEdges = columnLineageOf(run, name, names);
  const tied = columnEdges.map(({ from }) => datasetOf(from));
  const inputs = run.entries.length > 0 ? [] : run.inputs.map(names.dataset);
  const datasetEdges = unique([...inputs, ...tied]).map((from) => {
    return { from, to: names.dataset(name), assumed: run.outputs.length > 1 && !tied.includes(from) };
  });
  return [
    { kind: 'dataset', edges: datasetEdges },
    { kind: 'column', edges: columnEdges },
  ].filter(({ edges }) => edges.length > 0);
}

function claimsOf(run, names) {
  return run.outputs.flatMap((name) => {
    const [output, entries] = [names.dataset(name), run.entries.filter((entry) => entry.name === name)];
    const claims = entries.length > 0 ? statedOutright(entries, output, names) : inferred(run, name, names);
    return claims.map(({ kind, edges }) => ({ run, output, kind, edges }));
  });
}

/** The command that first retired a job after a fact. */
export const retirement = (facts, job, after) =>
  commands(facts, 'jobRetire').find((fact) => fact.order > after.order && fact.body.job === job);

/** The fact at which a later claim ends an earlier one, if it ever does. */
function replacement(earlier, later, rivals) {
  const { run } = later;
  const siblings = (a, b) => a !== b && a.parentKey !== undefined && a.parentKey === b.parentKey;
  if (run.started.order <= earlier.run.started.order || siblings(run, earlier.run) || run.doubtful) return undefined;
  if (later.edges.length > 0 && later.edges.every(({ whole }) => whole)) return undefined;

  const proven = earliest([run.completed, run.streaming && run.events.find(({ type }) => type === 'RUNNING')]);
  const waits = run.parent && rivals.some((rival) => siblings(rival.run, earlier.run));
  if (!waits) return proven;
  return proven && run.parent.completed && latest([proven, run.parent.completed]);
}

/** Every claim, with the facts at which it began and, if it has, ended. */
export function datedClaims(facts, runs, names) {
  const claims = runs.flatMap((run) => claimsOf(run, names));
  return claims.map((claim) => {
    const { job, family, started } = claim.run;
    const rivals = claims.filter(
      ({ run, output, kind }) => run.family === family && output === claim.output && kind === claim.kind,
    );
    const retirements = [job, family].map((name) => retirement(facts, name, started));
    const ended = earliest([...retirements, ...rivals.map((later) => replacement(claim, later, rivals))]);
    return { ...claim, job, family, began: started, ended };
  });
}

/** A RENAME copies once and for all, so no later run ends its edges. */
export function copyClaims(facts, { run, from, to }, columns, names) {
  const common = {
    job: run.job,
    family: 'renames',
    began: run.completed,
    ended: retirement(facts, run.job, run.completed),
  };
  const copies = columns.flatMap((column) =>
    names.columns(to, pathOf(column)).map((copy) => ({ from: column, to: copy, ...judged() })),
  );
  return [
    { ...common, kind: 'dataset', edges: [{ from, to }] },
    { ...common, kind: 'column', edges: copies },
  ];
}
