import { ASSET, nameOf, namesOf } from '../../../support/api.js';

/** The tables, jobs and edges of one project, as sorted lines. An edge that two jobs state is there twice. */
export async function graphOf(api, namespace, jobNamespace): Promise<Record<string, string[]>> {
  const list = async (field, inNamespace, selection) =>
    (await api.gql(`{ ${field}(filter: { namespace: "${inNamespace}" }, first: 500) { nodes { ${selection} } } }`))[
      field
    ].nodes;
  const datasets = await list('datasets', namespace, 'id name confirmed');
  const edge = `from ${ASSET} to ${ASSET} job { name }`;
  const upstream = datasets.map(
    ({ id }, index) =>
      `d${index}: lineage(of: { id: "${id}" }, direction: UPSTREAM, depth: 1) { edges { ${edge} columnEdges { ${edge} } } }`,
  );
  const edges = Object.values<any>(await api.gql(`{ ${upstream.join(' ')} }`)).flatMap((lineage) => lineage.edges);
  const lines = (some) => some.map(({ from, to, job }) => `${nameOf(from)} > ${nameOf(to)} by ${job?.name}`).toSorted();
  return {
    datasets: namesOf(datasets.filter(({ confirmed }) => confirmed)),
    jobs: namesOf(await list('jobs', jobNamespace, 'name')),
    edges: lines(edges),
    columnEdges: lines(edges.flatMap(({ columnEdges }) => columnEdges)),
  };
}
