import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { SetAsideMessage } from '../../store/set-aside.js';
import { countIn, type Listing } from '../reader/pages.js';

const PAGE = statement<SetAsideMessage & { order: string }>('query/journal/set-aside-page');
const COUNT = statement<{ count: number }>('query/journal/set-aside-count');

const AFTER_ALL = '~';

export function listSetAside(cypher: Cypher, topic: string | null = null): Listing<SetAsideMessage> {
  return {
    name: 'set aside',
    read: async (after, limit) =>
      (await cypher.run(PAGE, { before: after ?? AFTER_ALL, topic, limit })).map((row) => [row.order, row]),
    count: () => countIn(cypher.run(COUNT, { topic })),
  };
}
