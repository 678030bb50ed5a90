// Tags, possible tags and owners: the least that the declarations and the edges that hold give.
import { anyColumnOf } from './doubts.js';
import { datasetOf, isColumn, isFieldOf } from './identity.js';
import { closure, remembering, sorted } from './lists.js';

const lets = (rule, { carries, masked, old, presumed }) =>
  (carries || rule.crossesIndirect) &&
  (!masked || rule.crossesMasking) &&
  (!old || rule.retained !== false) &&
  (!presumed || rule.retained);
const directed = (rule, edges) =>
  ({ DOWNSTREAM: edges, UPSTREAM: edges.map((edge) => ({ ...edge, from: edge.to, to: edge.from })), NONE: [] })[
    rule.flow
  ];
export const targets = (edges, asset) => edges.filter(({ from }) => from === asset).map(({ to }) => to);

export function labelsOf(graph) {
  const { datasets, columns, isInTable, columnEdges, doubts, oldRows, declarations, renames, ruleOf } = graph;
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

  const certainWays = [...columnEdges, ...oldRows.filter(({ doubt }) => !doubt)];
  const doubtfulWays = [...doubts, ...oldRows.filter(({ doubt }) => doubt)];
  const withinDatasets = datasets
    .flatMap((dataset) => [
      ...columnsOf(dataset).map((column) => ({ from: dataset, to: column })),
      ...[dataset, ...columnsOf(dataset)].map((from) => ({ from, to: anyColumnOf(dataset) })),
    ])
    .map((way) => ({ ...way, carries: true }));
  const crossed = (tag, ways, isOpen) =>
    directed(ruleOf(tag), ways).filter((way) => lets(ruleOf(tag), way) && isOpen(way.to));
  /** Where a masked form begins: past a mask that its tag has reached. */
  const pastMasks = (form, ways, isOpen, holdersOf) => {
    const { maskedFrom } = ruleOf(form);
    const masks = maskedFrom ? crossed(form, ways, isOpen).filter(({ masked }) => masked) : [];
    return masks.filter(({ from }) => holdersOf(maskedFrom).includes(from)).map(({ to }) => to);
  };

  const holders = remembering((tag) => {
    const origins = columns.filter((column) => {
      const near = distance(covers(column), 'tag', tag);
      return (
        declared('tag', datasetOf(column)).includes(tag) || (near < Infinity && near <= blockDistance(column, tag))
      );
    });
    const isOpen = (column) => blockDistance(column, tag) === Infinity;
    const ways = crossed(tag, certainWays, isOpen);
    return closure([...origins, ...pastMasks(tag, certainWays, isOpen, holders)], (column) => targets(ways, column));
  });

  const declaredTags = declarations.filter(({ type }) => type === 'tag').map(({ label }) => label);
  const tagNames = sorted(declaredTags.flatMap((tag) => [tag, ruleOf(tag).maskedAs ?? tag]));
  const columnTags = (column) => tagNames.filter((tag) => holders(tag).includes(column));
  const datasetTags = (dataset) =>
    sorted([...declared('tag', dataset), ...columnsOf(dataset).filter(isInTable).flatMap(columnTags)]);

  /** Columns, datasets as a whole, and `dataset*`. Some of them have the tag for certain too. */
  const suspects = remembering((tag) => {
    function isOpen(asset) {
      if (declared('ruleOut', datasetOf(asset)).includes(tag)) return false;
      return (
        !isColumn(asset) ||
        Math.min(blockDistance(asset, tag), distance(covers(asset, confirmed), 'ruleOut', tag)) === Infinity
      );
    }
    // A removed column counts too: its data was already copied.
    const holding = datasets.filter(
      (dataset) =>
        declared('tag', dataset).includes(tag) || columnsOf(dataset).some((one) => holders(tag).includes(one)),
    );
    const certain = [...holders(tag), ...holding, ...holding.map(anyColumnOf)];
    const starts = [
      ...crossed(tag, doubtfulWays, isOpen)
        .filter(({ from }) => certain.includes(from))
        .map(({ to }) => to),
      ...pastMasks(tag, doubtfulWays, isOpen, holders),
      ...pastMasks(tag, [...certainWays, ...doubtfulWays], isOpen, suspects),
    ];
    const ways = crossed(tag, [...certainWays, ...doubtfulWays, ...withinDatasets], isOpen);
    return closure(starts, (asset) => targets(ways, asset));
  });
  function possibleTags(asset) {
    const [parts, certain] = isColumn(asset)
      ? [[asset], columnTags(asset)]
      : [[asset, ...columnsOf(asset).filter(isInTable)], datasetTags(asset)];
    return tagNames.filter((tag) => !certain.includes(tag) && parts.some((part) => suspects(tag).includes(part)));
  }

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
