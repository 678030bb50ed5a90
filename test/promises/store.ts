// A whole store as plain data, which any Neo4j can be filled with.
import neo4j from 'neo4j-driver';
import { bareDriver } from '../support/server.js';

async function withDriver(work) {
  const driver = bareDriver({ disableLosslessIntegers: false });
  return work(async (text, parameters = {}) =>
    (await driver.executeQuery(text, parameters)).records.map((record) => record.toObject()),
  ).finally(() => driver.close());
}

/** Integers are marked, since Neo4j tells them from other numbers. */
export function dumpStore() {
  return withDriver(async (run) => {
    const nodes = await run(
      'MATCH (node) RETURN elementId(node) AS id, labels(node) AS labels, properties(node) AS properties',
    );
    const edges = await run(
      'MATCH (a)-[edge]->(b) RETURN elementId(a) AS from, elementId(b) AS to, type(edge) AS type, properties(edge) AS properties',
    );
    const numbers = new Map(nodes.map(({ id }, index) => [id, index]));
    const store = {
      nodes: nodes.map(({ labels, properties }) => ({ labels, properties })),
      edges: edges.map((edge) => ({ ...edge, from: numbers.get(edge.from), to: numbers.get(edge.to) })),
    };
    return JSON.stringify(store, (_, value) => (neo4j.isInt(value) ? { integer: value.toString() } : value));
  });
}

export function loadStore(text) {
  const store = JSON.parse(text, (_, value) => (value?.integer === undefined ? value : neo4j.int(value.integer)));
  return withDriver((run) =>
    run(
      `UNWIND $nodes AS row CREATE (node:$(row.labels)) SET node = row.properties
       WITH collect(node) AS nodes UNWIND $edges AS row
       WITH nodes[toInteger(row.from)] AS a, nodes[toInteger(row.to)] AS b, row
       CREATE (a)-[edge:$(row.type)]->(b) SET edge = row.properties`,
      store,
    ),
  );
}
