// The edges that hold at one time.
import { judged } from './claims.js';
import { commands } from './facts.js';
import { datasetOf, isColumn, isFieldOf } from './identity.js';

function declaredEdges(past, names) {
  let standing = [];
  for (const { body } of commands(past, 'edgeDeclare', 'edgeWithdraw')) {
    for (const from of names.assets(body.from)) {
      for (const to of names.assets(body.to)) {
        standing = standing.filter((edge) => edge.from !== from || edge.to !== to);
        if (body.command === 'edgeDeclare') standing.push({ from, to, ...judged(body.transformations) });
      }
    }
  }
  const columnEdges = standing.filter(({ from }) => isColumn(from));
  return { columnEdges, datasetEdges: standing.map(({ from, to }) => ({ from: datasetOf(from), to: datasetOf(to) })) };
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
  const holding = (kind) =>
    claims
      .filter((claim) => claim.kind === kind && claim.began.time <= time && !(claim.ended?.time <= time))
      .flatMap(({ job, family, edges }) => edges.map((edge) => ({ ...edge, job, family })));
  const under = (columnEdge, datasetEdge) =>
    columnEdge.family === datasetEdge.family &&
    datasetOf(columnEdge.from) === datasetEdge.from &&
    datasetOf(columnEdge.to) === datasetEdge.to;

  const declared = declaredEdges(past, names);
  const datasetEdges = [...holding('dataset'), ...declared.datasetEdges];
  const stated = [...holding('column'), ...declared.columnEdges].filter((edge) =>
    datasetEdges.some((over) => under(edge, over)),
  );
  const all = stated.flatMap((edge) => withFields(edge, columns));
  return {
    datasetEdges: datasetEdges.map((edge) => ({ ...edge, blind: !stated.some((one) => under(one, edge)) })),
    columnEdges: all.filter(({ whole }) => !whole),
    dependencies: all.filter(({ whole }) => whole),
  };
}
