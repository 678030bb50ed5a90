// All that a change to one dataset or column can reach.
import { datasetOf, isFieldOf } from './identity.js';
import { targets } from './labels.js';
import { closure, sorted, unique } from './lists.js';

export function impactOf(start, { columns, isLive, columnEdges, dependencies, datasetEdges, readers }) {
  const columnsOf = (dataset) => columns.filter((column) => datasetOf(column) === dataset);
  const starts = columnsOf(datasetOf(start)).filter((column) => column === start || isFieldOf(column, start));
  const next = (column) => [...targets(columnEdges, column), ...targets(dependencies, column).flatMap(columnsOf)];
  const affected = closure(starts, next);

  const crossed = [...columnEdges, ...dependencies].filter(({ from }) => affected.includes(from));
  const certain = unique(crossed.filter(({ to }) => !starts.includes(to)).map(({ to }) => datasetOf(to)));
  const blind = datasetEdges.filter((edge) => edge.blind && [datasetOf(start), ...certain].includes(edge.from));
  const possible = closure(
    blind.map(({ to }) => to),
    (dataset) => targets(datasetEdges, dataset),
  );
  const beyond = datasetEdges.filter(({ from }) => possible.includes(from));
  const datasets = unique([...certain, ...possible]);

  const reached = affected.filter((column) => !starts.includes(column));
  const listed = (dataset) => isLive(dataset) && dataset !== start;
  const isRead = (dataset) => dataset === datasetOf(start) || datasets.includes(dataset);
  const [hitColumns, hitDatasets] = [reached.filter(isLive), datasets.filter(listed)];
  return {
    counts: [`${hitColumns.length} and ${hitDatasets.length}`],
    columns: sorted(hitColumns),
    datasets: sorted(hitDatasets.map((dataset) => dataset + (certain.includes(dataset) ? '' : '?'))),
    jobs: sorted([
      ...[...crossed, ...blind, ...beyond].flatMap(({ job }) => job ?? []),
      ...readers.filter(({ inputs }) => inputs.some(isRead)).map(({ job }) => job),
    ]),
  };
}
