// How fast Neo4j alone can write what a first night leaves in it: every node and relationship, ready-made.
import { checkEqual } from '../checks.js';
import { groups } from '../load.js';

const ROWS_PER_TRANSACTION = 5000;

async function nodesAfter(bare, known) {
  return (await bare.rows('copy/read-nodes')).filter(({ id }) => !known.has(id));
}

export async function nodeIds(bare) {
  return new Set((await bare.rows('copy/read-nodes')).map(({ id }) => id));
}

/** The nodes that are not among the `known`, with their relationships. */
export async function readGraph(bare, known) {
  const nodes = await nodesAfter(bare, known);
  const ids = new Set(nodes.map(({ id }) => id));
  const relationships = (await bare.rows('copy/read-relationships')).filter(
    ({ from, to }) => ids.has(from) && ids.has(to),
  );
  return { nodes, relationships };
}

/** Gives the time that Neo4j took to write the graph, which leaves out the making of the rows. */
export async function writeGraph(bare, { nodes, relationships }) {
  const copies = new Map();
  let [ms, made] = [0, 0];
  for (const alike of Map.groupBy(nodes, ({ labels }) => labels.join()).values()) {
    for (const group of groups(alike, ROWS_PER_TRANSACTION)) {
      const rows = group.map(({ properties }) => properties);
      const written = await bare.run('copy/write-nodes', { labels: group[0].labels, rows });
      for (const [index, { id }] of group.entries()) copies.set(id, written.answer[index]);
      ms += written.ms;
    }
  }
  for (const [type, alike] of Map.groupBy(relationships, (one) => one.type)) {
    for (const group of groups(alike, ROWS_PER_TRANSACTION)) {
      const rows = group.map(({ from, to, properties }) => [copies.get(from), copies.get(to), properties]);
      const written = await bare.run('copy/write-relationships', { type, rows });
      made += written.answer;
      ms += written.ms;
    }
  }
  checkEqual('Relationships copied', made, relationships.length);
  return ms;
}
