// Builds its queries from the schema, so that a new field is read without anyone remembering to add it.
import { readFileSync } from 'node:fs';
import { buildSchema, getNamedType, isInterfaceType, isLeafType, isRequiredArgument } from 'graphql';
import { chunks } from '../../src/base/collections.js';
import { packagePath } from '../../src/base/package-root.js';

const schema = buildSchema(readFileSync(packagePath('schema.graphql'), 'utf8'));
/** Each of these is read whole once, from its own list. Elsewhere its id stands for it. */
const LISTED = new Set(['Asset', 'Dataset', 'Column', 'Job', 'Run']);
/** These record when something arrived, or in which order. */
const OF_ARRIVAL = new Set([
  'SqlParse.fact',
  'Finding.number',
  'Finding.causedAt',
  'Finding.openedAt',
  'Finding.history',
]);

function fieldsOf(type, within: string[]): string {
  const fields = Object.values<any>(type.getFields())
    .filter((field) => !field.args.some(isRequiredArgument))
    .filter((field) => !(type.name.endsWith('Connection') && field.name === 'edges'))
    .filter((field) => !OF_ARRIVAL.has(`${type.name}.${field.name}`));
  return fields.map((field) => field.name + selectionOf(getNamedType(field.type), [...within, type.name])).join(' ');
}

function selectionOf(type, within: string[]): string {
  if (isLeafType(type)) return '';
  if (LISTED.has(type.name) || isInterfaceType(type)) return ' { id }';
  return within.includes(type.name) ? ' { __typename }' : ` { ${fieldsOf(type, within)} }`;
}

export const whole = (typeName) => `{ ${fieldsOf(schema.getType(typeName), [])} }`;

/** Every node of a list of `Query`. */
export async function readAll(api, field, selection, first = 200) {
  const query = `query($after: String) {
    page: ${field}(first: ${first}, after: $after) { pageInfo { hasNextPage endCursor } nodes ${selection} } }`;
  const nodes: any[] = [];
  for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage; ) {
    const { page } = await api.gql(query, { after: pageInfo.endCursor });
    nodes.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  return nodes;
}

async function surroundings(api, assets) {
  const query = `query($of: AssetRef!) {
    lineage(of: $of, direction: UPSTREAM, since: "2000-01-01") ${whole('LineageGraph')} impact(of: $of) ${whole('Impact')} }`;
  const answers: unknown[] = [];
  for (const some of chunks<any>(assets, 8)) {
    answers.push(...(await Promise.all(some.map(({ id }) => api.gql(query, { of: { id } })))));
  }
  return answers;
}

/** All that the API says of the graph. It throws on any GraphQL error. */
export async function readGraph(api) {
  const datasets = await readAll(api, 'datasets', whole('Dataset'));
  const columns = await readAll(api, 'columns', whole('Column'));
  const jobs = await readAll(api, 'jobs', whole('Job'));
  return {
    datasets,
    columns,
    jobs,
    runs: await readAll(api, 'runs', whole('Run')),
    drift: await readAll(api, 'drift', whole('SchemaChange')),
    aroundDatasets: await surroundings(api, datasets),
    aroundTaggedColumns: await surroundings(
      api,
      columns.filter(({ tags }) => tags.length > 0),
    ),
    catalog: [
      await api.gql(`{ namespaces ${whole('NamespaceSummary')} tags ${whole('Tag')} owners ${whole('Owner')}
        diagnosis ${whole('Diagnosis')} }`),
    ],
  };
}
