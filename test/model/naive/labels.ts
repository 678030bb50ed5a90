// Tags, possible tags and owners: the least that the declarations and the edges that hold give.
import { datasetOf, isFieldOf } from './identity.js';
import { closure, sorted } from './lists.js';

const lets = (rule, { carries, masked }) => (carries || rule.crossesIndirect) && (!masked || rule.crossesMasking);
const directed = (rule, edges) =>
  ({ DOWNSTREAM: edges, UPSTREAM: edges.map((edge) => ({ ...edge, from: edge.to, to: edge.from })), NONE: [] })[
    rule.flow
  ];
export const targets = (edges, asset) => edges.filter(({ from }) => from === asset).map(({ to }) => to);

export function labelsOf({ columns, isLive, columnEdges, datasetEdges, declarations, renames, ruleOf }) {
  const declared = (type, asset) =>
    declarations.filter((one) => one.type === type && one.asset === asset).map(({ label }) => label);
  const columnsOf = (dataset) => columns.filter((column) => datasetOf(column) === dataset);
  const structsOver = (column) =>
    columns.filter((one) => isFieldOf(column, one)).toSorted((a, b) => b.length - a.length);
  const withOldNames = (column, among = renames) =>
    closure([column], (one) => among.filter(({ to }) => to === one).map(({ from }) => from));

  const confirmed = renames.filter((rename) => rename.confirmed);
  const blocks = (column, tag) => withOldNames(column, confirmed).some((one) => declared('block', one).includes(tag));

  function holders(tag) {
    const rule = ruleOf(tag);
    const own = columns.filter((column) =>
      [column, datasetOf(column)].some((one) => declared('tag', one).includes(tag)),
    );
    const covering = (column) => closure([column], (one) => [...structsOver(one), ...withOldNames(one)]);
    const covered = columns.filter(
      (column) => !blocks(column, tag) && covering(column).some((one) => declared('tag', one).includes(tag)),
    );
    const ways = directed(rule, columnEdges).filter((edge) => lets(rule, edge) && !blocks(edge.to, tag));
    return closure([...own, ...covered], (column) => targets(ways, column));
  }

  const tagNames = sorted(declarations.filter(({ type }) => type === 'tag').map(({ label }) => label));
  const tagged = new Map(tagNames.map((tag) => [tag, holders(tag)]));
  const columnTags = (column) => tagNames.filter((tag) => tagged.get(tag).includes(column));
  const datasetTags = (dataset) =>
    sorted([...declared('tag', dataset), ...columnsOf(dataset).filter(isLive).flatMap(columnTags)]);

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
    const levels = [column, ...structsOver(column)].map((one) => withOldNames(one));
    const owners = [...levels, [datasetOf(column)]].map((assets) => assets.flatMap((one) => declared('owner', one)));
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
    return sorted(own.length > 0 ? own : columnsOf(dataset).filter(isLive).flatMap(columnOwners));
  }

  return { columnTags, datasetTags, possibleTags, columnOwners, datasetOwners };
}
