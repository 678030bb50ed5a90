// Where nothing rules out that values arrive. A doubt starts at a column or at `dataset*`, which is any of its columns.
import { datasetOf, isFieldOf } from './identity.js';

export const anyColumnOf = (dataset) => `${dataset}*`;

const VALUES = { carries: true, masked: false };

/** A statement's edges into a column or, if it has none, into its fields. */
function originsIn({ edges }, column) {
  const own = edges.filter(({ to }) => to === column);
  return own.length > 0 ? own : edges.filter(({ to }) => isFieldOf(to, column));
}

export function doubtsAt({ datasetEdges, statements, columns, inSchema, isInTable }) {
  const accounting = (family, source, output) =>
    statements.filter((one) => one.family === family && one.output === output && one.sources.includes(source));

  const blind = datasetEdges
    .filter(({ family, from, to }) => accounting(family, from, to).length === 0)
    .map(({ from, to, job, declared }) => ({ doubt: 'blind', from: anyColumnOf(from), to, job, declared }));

  const ofRuns = statements.filter(({ run }) => run);
  const leftOut = ofRuns.flatMap(({ family, job, output, sources }) =>
    sources
      .filter((source) =>
        datasetEdges.some((edge) => edge.family === family && edge.from === source && edge.to === output),
      )
      .flatMap((source) =>
        columns
          .filter((column) => datasetOf(column) === output && inSchema(column) && isInTable(column))
          .filter((column) => accounting(family, source, output).every((one) => originsIn(one, column).length === 0))
          .map((to) => ({ doubt: 'left out', from: anyColumnOf(source), to, job })),
      ),
  );

  const indirect = ofRuns.flatMap(({ family, job, output, edges }) =>
    edges
      .filter(({ from, to }) =>
        accounting(family, datasetOf(from), output).every((one) => originsIn(one, to).every(({ carries }) => !carries)),
      )
      .map(({ from, to }) => ({ doubt: 'indirect', from, to, job })),
  );
  return [...blind, ...leftOut, ...indirect].map((doubt) => ({ ...doubt, ...VALUES }));
}
