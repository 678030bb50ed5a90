// The limits on what one fact may add to the graph. They hold on the way in, and not for what is journalled already.
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import type { Content } from './content.js';
import type { DatasetReport, JobEvent, Observation, PackedLineage } from './reports.js';

/** A smaller payload cannot reach a limit by its facets, so the facets of most events need not be parsed. */
const WORTH_COUNTING = 50_000;

function sum<T>(items: readonly T[], measure: (item: T) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}

function columnsOf({ schema }: Pick<DatasetReport, 'schema'>): number {
  return schema?.value.length ?? 0;
}

/** A dependency of the whole output is an edge to each of its columns. */
function edgesIn(statement: Content<PackedLineage> | undefined, columns: number): number {
  const { edges = [], targets = [] } = statement?.value ?? {};
  return sum(edges, ([, , to]) => (to === null ? 1 + Math.max(columns, targets.length) : 1));
}

function statedEdges({ outputs, job }: JobEvent): number {
  return sum(outputs, datasetEdges) + sum(job.explicitLineage?.targets ?? [], ({ statement }) => edgesIn(statement, 0));
}

function datasetEdges(dataset: DatasetReport): number {
  const columns = columnsOf(dataset);
  return edgesIn(dataset.columnLineage, columns) + edgesIn(dataset.explicitLineage, columns);
}

function check(amount: number, limit: number, what: string): void {
  if (amount > limit) throw new InvalidInput(`It has ${amount} ${what}; the limit is ${limit}. Send it in parts.`);
}

export function withinLimits(observation: Observation): Observation {
  const { report, payload } = observation;
  const isLarge = payload.bytes > WORTH_COUNTING;
  if (report.type === 'job') {
    const { inputs, outputs } = report;
    if (isLarge) check(sum([...inputs, ...outputs], columnsOf), LIMITS.columnsPerFact, 'columns');
    check(inputs.length * outputs.length + (isLarge ? statedEdges(report) : 0), LIMITS.edgesPerEvent, 'edges');
  } else if (report.type === 'dataset' && isLarge) {
    check(columnsOf(report.dataset), LIMITS.columnsPerFact, 'columns');
    check(datasetEdges(report.dataset), LIMITS.edgesPerEvent, 'edges');
  } else if (report.type === 'snapshot' && isLarge) {
    check(sum(report.datasets, columnsOf), LIMITS.columnsPerFact, 'columns');
  }
  return observation;
}
