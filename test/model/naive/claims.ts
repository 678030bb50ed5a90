// What each run claims about each output, and from when to when that holds.
import { commands } from './facts.js';
import { datasetOf } from './identity.js';
import { earliest, latest, unique } from './lists.js';
import { renamedFrom } from './runs.js';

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

function statedOutright(run, names) {
  return run.lineage.entries.flatMap(({ name, inputs = [], fields }) => {
    const output = names.dataset(name);
    const columnEdges = statements(output, fields, [], names);
    const sources = [
      ...inputs.map((input) => names.dataset(input.name)),
      ...columnEdges.map(({ from }) => datasetOf(from)),
    ];
    return [
      { run, output, kind: 'dataset', edges: unique(sources).map((from) => ({ from, to: output, assumed: false })) },
      ...(columnEdges.length > 0 ? [{ run, output, kind: 'column', edges: columnEdges }] : []),
    ];
  });
}

function claimsOf(run, names, columnsBefore) {
  if (run.lineage) return statedOutright(run, names);
  return run.outputs.flatMap((output) => {
    const old = renamedFrom(run, output, names);
    const copies = (old ? columnsBefore(old, run.completed) : []).flatMap((from) =>
      names.columns(output, from.slice(old.length + 1)).map((to) => ({ from, to, carries: true, masked: false })),
    );
    const columnEdges = run.mentions
      .filter(({ side, dataset, facets }) => side === 'output' && dataset === output && facets.columnLineage)
      .flatMap(({ facets: { columnLineage } }) =>
        statements(output, columnLineage.fields, columnLineage.dataset, names),
      )
      .concat(copies);
    const tied = [...columnEdges.map(({ from }) => datasetOf(from)), ...(old ? [old] : [])];
    const datasetEdges = unique([...run.inputs, ...tied]).map((from) => {
      return { from, to: output, assumed: run.outputs.length > 1 && !tied.includes(from) };
    });
    return [
      { run, output, kind: 'dataset', edges: datasetEdges },
      { run, output, kind: 'column', edges: columnEdges },
    ].filter(({ edges }) => edges.length > 0);
  });
}

/** The command that first retired a run's job after the run had started. */
export const retirement = (facts, run) =>
  commands(facts, 'jobRetire').find(
    (fact) => fact.order > run.started.order && [run.job, run.family].includes(fact.body.job),
  );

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
export function datedClaims(facts, runs, names, columnsBefore) {
  const claims = runs.flatMap((run) => claimsOf(run, names, columnsBefore));
  return claims.map((claim) => {
    const rivals = claims.filter(
      ({ run, output, kind }) => run.family === claim.run.family && output === claim.output && kind === claim.kind,
    );
    const ends = [retirement(facts, claim.run), ...rivals.map((later) => replacement(claim, later, rivals))];
    return { ...claim, began: claim.run.started, ended: earliest(ends) };
  });
}
