// A database's own lineage, as OpenLineage job events. A later event of a job replaces what its last one said.
import type { JobEvent } from '../../src/client/events.js';
import type { Engine } from './address.js';
import type { Catalog, Kinship, View } from './catalog.js';

// A job's name must not end as its dataset's does, or each short name would mean both.
function ofView(namespace: string, dialect: Engine, { name, sql, inputs }: View): JobEvent {
  return {
    job: { namespace, name: `${name}:view`, facets: { sql: { query: sql, dialect } } },
    inputs: inputs.map((input) => ({ namespace, name: input })),
    // Only this facet can say that there are no inputs, and so end those of an earlier definition.
    outputs: [{ namespace, name, facets: inputs.length === 0 ? { lineage: { inputs: [] } } : undefined }],
  };
}

function ofKinship(namespace: string, { kind, child, parent, columns }: Kinship): JobEvent {
  const [from, to] = kind === 'partition' ? [parent, child] : [child, parent];
  const transformations = [{ type: 'DIRECT', subtype: 'IDENTITY' } as const];
  const fields = Object.fromEntries(
    columns.map((field) => [field, { inputFields: [{ namespace, name: from, field, transformations }] }]),
  );
  return {
    job: { namespace, name: `${child}:${kind}` },
    inputs: [{ namespace, name: from }],
    outputs: [{ namespace, name: to, facets: { columnLineage: { fields } } }],
  };
}

/** They have no time yet. */
export function definitionsOf(namespace: string, engine: Engine, { views, kinships }: Catalog): JobEvent[] {
  return [
    ...views.map((view) => ofView(namespace, engine, view)),
    ...kinships.map((kinship) => ofKinship(namespace, kinship)),
  ];
}
