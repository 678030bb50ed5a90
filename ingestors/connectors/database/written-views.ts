// Which views other jobs write rows to, as the server knows. To a producer's key it seems that none does.

import { textAt } from '../../../src/base/json.js';
import { askAll } from '../../../src/cli/bulk.js';
import type { Client } from '../../../src/client/client.js';
import { effectsOn, writesIn } from '../../../src/model/facts/sql-writes.js';
import { Known } from '../../formats/sql-files/known.js';

export type FindWritten = (namespace: string, views: readonly string[]) => Promise<string[]>;

const VIEWS_PER_REQUEST = 100;

export function writtenViewsOn(client: Client): FindWritten {
  return async (namespace, views) => {
    if (views.length === 0 || !(await Known.to(client)).isReadable) return [];
    const calls = views.map((name) => ({
      field: 'dataset',
      arguments: { namespace: ['String!', namespace], name: ['String!', name] } satisfies Record<
        string,
        [string, string]
      >,
      selection: 'producers { name facets }',
    }));
    const answers = await askAll<{ producers: { name: string; facets: unknown }[] } | null>(
      client,
      calls,
      VIEWS_PER_REQUEST,
    );
    return views.filter((view, at) =>
      answers[at]?.producers.some(({ name, facets }) => {
        const effects = effectsOn(writesIn(textAt(facets, 'sql', 'query') ?? ''), view);
        // A scan's own job for a view above it must not outlast the reason for that.
        return !name.includes(':through:') && (effects.has('ADDS') || effects.has('PART'));
      }),
    );
  };
}
