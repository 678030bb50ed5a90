import { describe, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { DELIVERIES, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);
  const says = (description) => ({
    facets: { b: { documentation: { description } } },
    schema: { b: [{ name: 'x', type: 'int', description }] },
  });
  const shown = (minute?) =>
    Promise.all(['b', 'b.x'].map(async (name) => (await t.read(name, 'description', minute)).description));

  test.each(['COMPLETE', 'RUNNING'])(
    "a writer's description outranks those of earlier and later readers (%s)",
    async (type) => {
      await t.send(
        t.done('early', 1, 'b -> c', says('Early input')),
        t.event(type, 'load', 2, 'a -> b', says('Paid orders')),
        t.done('late', 3, 'b -> d', says('Late input')),
        t.event(type, 'load', 4, 'a -> b', says('All orders')),
        t.done('patch', 5, 'a -> b', says('')),
      );
      expect([await shown(1), await shown(3), await shown()]).toEqual([
        ['Early input', 'Early input'],
        ['Paid orders', 'Paid orders'],
        ['All orders', 'All orders'],
      ]);
    },
  );
});
