// A DISTINCT or a sort that carries a long list is charged that list's memory for every row, until Neo4j refuses the statement.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mirrored, statement } from '../../src/store/neo4j/statements.js';
import { bareDriver, cypher, wipe } from '../support/server.js';

const [FEW, MANY] = [100, 1000];
let driver;

beforeAll(async () => {
  driver = bareDriver();
  await wipe();
  for (const sources of [FEW, MANY]) {
    await cypher(`CREATE (:Asset:Dataset {key: 'to${sources}'})-[:HAS]->(target:Asset:Column {key: 'to${sources}.x'})
      FOREACH (i IN range(1, ${sources}) |
        CREATE (:Asset:Dataset {key: 'from${sources}-' + i})-[:HAS]->
          (:Asset:Column:Declaring {key: 'from${sources}-' + i + '.x'})-[:FEEDS {carries: 1, since: 0, until: 2}]->(target)
      )`);
    await cypher(`CREATE (hub:Asset:Column {key: 'hub${sources}.x'}), (wide:Asset:Dataset {key: 'wide${sources}', sort: 'd'})
      FOREACH (i IN range(1, ${sources}) |
        CREATE (wide)-[:HAS]->(:Asset:Column {key: 'wide${sources}.' + i, position: i, spans: [0]})<-[:FEEDS]-(hub)
      )`);
  }
});

afterAll(async () => {
  await driver.close();
  await wipe();
});

test.each(['query/lineage/region', 'query/lineage/label-region'])(
  '%s takes memory in proportion to its region',
  async (name) => {
    const memoryFor = async (sources) => {
      const parameters = {
        keys: [`to${sources}.x`],
        limit: 10_000,
        now: false,
        at: 1,
        since: 1,
        crosses: [1],
        needsDoubt: false,
        within: 0,
      };
      const { records, summary } = await driver.executeQuery(`PROFILE ${mirrored(statement(name)).text}`, parameters);
      expect(records[0].get('datasets').length).toBeGreaterThanOrEqual(sources);
      return summary.profile.arguments.GlobalMemory;
    };
    expect(await memoryFor(MANY)).toBeLessThan((await memoryFor(FEW)) * 20);
  },
);

test.each(['query/impact/walk', 'query/impact/walk-from-column'])(
  'a page after %s takes memory in proportion to its size',
  async (walk) => {
    const memoryFor = async (limit) => {
      const page = { afterDepth: 0, afterSort: '', afterPosition: 0, deepest: 9, limit };
      const parameters = { ...page, starts: [{ key: `hub${limit}.x`, depth: 0 }], now: true, at: 1 };
      const { records, summary } = await driver.executeQuery(
        `PROFILE ${statement(walk, 'query/impact/columns').text}`,
        parameters,
      );
      expect(records).toHaveLength(limit);
      return summary.profile.arguments.GlobalMemory;
    };
    expect(await memoryFor(MANY)).toBeLessThan((await memoryFor(FEW)) * 20);
  },
);
