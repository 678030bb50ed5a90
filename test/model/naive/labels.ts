// Tags, possible tags and owners: the least that the declarations and the edges that hold give.
import { datasetOf, isFieldOf } from './identity.js';
import { closure, sorted } from './lists.js';

const lets = (rule, { carries, masked }) => (carries || rule.crossesIndirect) && (!masked || rule.crossesMasking);
const directed = (rule, edges) =>
  ({ DOWNSTREAM: edges, UPSTREAM: edges.map((edge) => ({ ...edge, from: edge.to, to: edge.from })), NONE: [] })[
    rule.flow
  ];
export const targets = (edges, asset) => edges.filter(({ from }) => from === asset).map(({ to }) => to);

export function labelsOf({ columns, isInTable, columnEdges, datasetEdges, declarations, renames, ruleOf }) {
  const declared = (type, asset) =>
    declarations.filter((one) => one.type === type && one.asset === asset).map(({ label }) => label);
  const columnsOf = (dataset) => columns.filter((column) => datasetOf(column) === dataset);

  /** The column, then the structs and old names whose declarations cover it, one step further in each list. */
  function covers(column, among = renames) {
    const struct = (one) =>
      columns
        .filter((other) => isFieldOf(one, other))
        .toSorted((a, b) => b.length - a.length)
        .slice(0, 1);
    const oldName = (one) => among.filter(({ to }) => to === one).map(({ from }) => from);
    const levels = [[column]];
    while (levels.at(-1).length > 0) levels.push(levels.at(-1).flatMap((one) => [...struct(one), ...oldName(one)]));
    return levels;
  }
  function distance(levels, type, label) {
    const found = levels.findIndex((level) => level.some((one) => declared(type, one).includes(label)));
    return found < 0 ? Infinity : found;
  }
  const confirmed = renames.filter(({ status }) => status === 'CONFIRMED');
  const blockDistance = (column, tag) => distance(covers(column, confirmed), 'block', tag);

  function holders(tag) {
    const rule = ruleOf(tag);
    const origins = columns.filter((column) => {
      const near = distance(covers(column), 'tag', tag);
      return (
        declared('tag', datasetOf(column)).includes(tag) || (near < Infinity && near <= blockDistance(column, tag))
      );
    });
    const ways = directed(rule, columnEdges).filter(
      (edge) => lets(rule, edge) && blockDistance(edge.to, tag) === Infinity,
    );
    return closure(origins, (column) => targets(ways, column));
  }

  const tagNames = sorted(declarations.filter(({ type }) => type === 'tag').map(({ label }) => label));
  const tagged = new Map(tagNames.map((tag) => [tag, holders(tag)]));
  const columnTags = (column) => tagNames.filter((tag) => tagged.get(tag).includes(column));
  const datasetTags = (dataset) =>
    sorted([...declared('tag', dataset), ...columnsOf(dataset).filter(isInTable).flatMap(columnTags)]);

  function possiblyTagged(tag) {
    const edges = directed(ruleOf(tag), datasetEdges);
    // A removed column counts too: its data was already copied.
    const has = (dataset) => [...declared('tag', dataset), ...columnsOf(dataset).flatMap(columnTags)].includes(tag);
    const beyond = edges.filter(({ blind, from }) => blind && has(from)).map(({ to }) => to);
    return closure(beyond, (dataset) => targets(edges, dataset));
  }
  const possibleTags = (dataset) =>
    tagNames.filter((tag) => possiblyTagged(tag).includes(dataset) && !datasetTags(dataset).includes(tag));

  function nearestOwners(column) {
    const owners = [...covers(column), [datasetOf(column)]].map((assets) =>
      assets.flatMap((one) => declared('owner', one)),
    );
    return owners.find((found) => found.length > 0) ?? [];
  }
  function columnOwners(column) {
    const feeding = (one) =>
      nearestOwners(one).length > 0
        ? []
        : columnEdges.filter(({ to, carries }) => to === one && carries).map(({ from }) => from);
    return sorted(closure([column], feeding).flatMap(nearestOwners));
  }
  function datasetOwners(dataset) {
    const own = declared('owner', dataset);
    return sorted(own.length > 0 ? own : columnsOf(dataset).filter(isInTable).flatMap(columnOwners));
  }

  return { columnTags, datasetTags, possibleTags, columnOwners, datasetOwners };
}
