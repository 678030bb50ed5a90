// A function masks if the policy says so.
import { expect, test } from '@jest/globals';
import { apiAt } from '../../support/api.js';
import { everything } from '../../support/everything.js';
import { withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { startServer } from '../../support/server.js';
import { gatedParser, tagsIn } from './support.js';

test('a change of the list has the runs that call its functions parsed again, and no others', async () => {
  const parser = gatedParser();
  const server = await startServer({ parser });
  const t = apiAt(server.url, 'postgres://db:5432');
  const apply = async (policy) => {
    const { policyApply } = await t.gql(
      'mutation($policy: JSON!) { policyApply(policy: $policy) { plan { differences { kind section name } } } }',
      { policy },
    );
    await server.parsed();
    return policyApply.plan.differences;
  };
  const masked = 'select util."Tokenize" (email) as token from a';
  await t.send(
    t.snapshot(0, { a: 'email:text' }),
    withSql(t.done('j', 1, 'a -> b'), masked),
    withSql(t.done('j', 2, 'a -> b'), masked),
    withSql(t.done('k', 3, 'a -> c'), 'select lower(email) as email from a'),
  );
  await t.tag('a.email', 'pii');
  await server.parsed();
  const unmasked = await tagsIn(t, 'b');
  expect(unmasked.token).not.toBe('none');

  parser.asked.length = 0;
  expect(await apply({ maskingFunctions: ['Util.Tokenize', 'unused'] })).toEqual([
    { kind: 'ADDED', section: 'maskingFunctions', name: 'util.tokenize' },
    { kind: 'ADDED', section: 'maskingFunctions', name: 'unused' },
  ]);
  expect([await tagsIn(t, 'b'), parser.asked]).toEqual([{ token: 'none' }, [masked]]);
  const { proof } = await prove(t, 'b.token', { direction: 'UPSTREAM', since: '2000-01-01' });
  expect(proof.edges).toMatchObject([{ carries: ['MASKED'] }]);

  const answers = await everything(t);
  await t.mutate('graphRebuild');
  expect(await everything(t)).toEqual(answers);

  await apply({});
  expect([await tagsIn(t, 'b'), parser.asked]).toEqual([unmasked, [masked]]);
  await server.stop();
});
