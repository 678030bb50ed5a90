// After a start, Neo4j has planned no statement and neither it nor Node has compiled any code, so the first reads take
// many times as long as later ones. The server makes those reads itself, before it says that it is ready.
import { type DocumentNode, execute, parse } from 'graphql';
import type { Caller } from '../../model/access/roles.js';
import { SERVER } from '../../store/journal/facts.js';
import type { Headwater } from '../service/headwater.js';
import { Context } from './context.js';
import { schema } from './schema.js';

const LONGEST_MILLISECONDS = 4000;
const READER: Caller = { actor: SERVER, roles: ['READER'], credential: 'NONE' };

/** The newest datasets are mostly outputs, which have something upstream. */
const SAMPLES = parse(`{
  datasets(sort: NEWEST, first: 300) { nodes { namespace name columns(first: 1) { nodes { id } } } }
}`);
const LINEAGE = parse(`query ($id: ID!) {
  lineage(of: { id: $id }, direction: UPSTREAM, limit: 200) {
    nodes { asset { id name ... on Column { dataset { name } } } }
    edges { from { id } to { id } }
  }
}`);
const DATASET = parse(`query ($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) {
    tags { name } owners { name } columns { nodes { name type tags { name } owners { name } } }
  }
}`);
const SEARCH = parse('query ($name: String!) { search(text: $name) { nodes { asset { name } } } }');

interface Samples {
  datasets: { nodes: { namespace: string; name: string; columns: { nodes: { id: string }[] } }[] };
}

/** Reads each sampled dataset once, so a small store takes little time. */
export async function warmUp(headwater: Headwater): Promise<void> {
  const deadline = performance.now() + LONGEST_MILLISECONDS;
  const ask = async (document: DocumentNode, variableValues?: Record<string, unknown>): Promise<unknown> => {
    const contextValue = new Context(headwater, READER);
    const { data, errors } = await execute({ schema, document, variableValues, contextValue });
    if (errors) throw errors[0];
    return data;
  };
  const { datasets } = (await ask(SAMPLES)) as Samples;
  if (datasets.nodes[0]) await ask(SEARCH, datasets.nodes[0]);
  for (const { columns, ...dataset } of datasets.nodes) {
    if (performance.now() > deadline) break;
    await Promise.all([ask(DATASET, dataset), ...columns.nodes.map((column) => ask(LINEAGE, column))]);
  }
}
