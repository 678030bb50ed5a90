// The edges that hold at one time.
import { judged } from './claims.js';
import { commands } from './facts.js';
import { datasetOf, isColumn, isFieldOf } from './identity.js';
import { uniqueBy } from './lists.js';

function declaredEdges(past, names) {
  let commanded = [];
  for (const { body, meant } of commands(past, 'edgeDeclare', 'edgeWithdraw')) {
    // Declaring an edge again replaces it. Withdrawing one between datasets takes in their columns'.
    const same = (old, end) => meant(old[end]) === meant(body[end]);
    const within = (old, end) => body.command === 'edgeWithdraw' && meant(datasetOf(old[end])) === meant(body[end]);
    commanded = commanded.filter((old) => !['from', 'to'].every((end) => same(old, end) || within(old, end)));
    if (body.command === 'edgeDeclare') commanded.push(body);
  }
  const standing = commanded.map(({ from, to, transformations }) => {
    return { from: names.assets(from)[0], to: names.assets(to)[0], ...judged(transformations), declared: true };
  });
  const columnEdges = standing.filter(({ from }) => isColumn(from));
  return {
    columnEdges,
    datasetEdges: standing.map(({ from, to }) => ({ from: datasetOf(from), to: datasetOf(to), declared: true })),
  };
}

/** An edge between structs, and what it means for their fields. */
function withFields(edge, columns) {
  const fieldsOf = (struct) => columns.filter((column) => isFieldOf(column, struct));
  const counterpart = (field, struct, other) =>
    fieldsOf(other).find((one) => one.slice(other.length).toLowerCase() === field.slice(struct.length).toLowerCase());
  const fromFields = fieldsOf(edge.from).map((from) => {
    return { ...edge, from, to: (!edge.whole && counterpart(from, edge.from, edge.to)) || edge.to };
  });
  if (edge.whole) return [edge, ...fromFields];
  const unmatched = fieldsOf(edge.to).filter((field) => !counterpart(field, edge.to, edge.from));
  const intoStruct = [edge, ...fromFields].filter(({ to }) => to === edge.to);
  return [edge, ...fromFields, ...intoStruct.flatMap((one) => unmatched.map((to) => ({ ...one, to })))];
}

export function edgesAt(time, { claims, names }, past, columns) {
  const claimed = (kind) =>
    claims
      .filter((claim) => claim.kind === kind && claim.began.time <= time && !(claim.ended?.time <= time))
      .map(({ job, family, run, edges }) => ({
        job,
        family,
        run,
        edges: edges.map((edge) => ({ ...edge, job, family })),
      }));
  const holding = (kind) => claimed(kind).flatMap(({ edges }) => edges);
  const under = (columnEdge, datasetEdge) =>
    columnEdge.family === datasetEdge.family &&
    datasetOf(columnEdge.from) === datasetEdge.from &&
    datasetOf(columnEdge.to) === datasetEdge.to;

  const declared = declaredEdges(past, names);
  const datasetEdges = uniqueBy([...holding('dataset'), ...declared.datasetEdges], (edge) => JSON.stringify(edge));
  const stated = uniqueBy([...holding('column'), ...declared.columnEdges], (edge) => JSON.stringify(edge)).filter(
    (edge) => datasetEdges.some((over) => under(edge, over)),
  );
  const all = stated.flatMap((edge) => withFields(edge, columns));
  const alike = (edge) =>
    datasetEdges.filter(({ from, to, job }) => from === edge.from && to === edge.to && job === edge.job);
  const isBlind = (edge) => !stated.some((one) => under(one, edge));
  const statements = [...claimed('column'), ...declared.columnEdges.map((edge) => ({ edges: [edge] }))]
    .filter(({ edges }) => edges.some(({ whole }) => !whole))
    .map(({ edges, ...claim }) => ({
      ...claim,
      output: datasetOf(edges[0].to),
      sources: edges.map(({ from }) => datasetOf(from)),
      edges: edges
        .filter((edge) => !edge.whole && datasetEdges.some((over) => under(edge, over)))
        .flatMap((edge) => withFields(edge, columns)),
    }));
  return {
    statements,
    datasetEdges: datasetEdges.map((edge) => {
      return {
        ...edge,
        blind: alike(edge).every(isBlind),
        assumed: alike(edge).every((one) => one.assumed && isBlind(one)),
      };
    }),
    columnEdges: all.filter(({ whole }) => !whole),
    dependencies: all.filter(({ whole }) => whole),
  };
}
