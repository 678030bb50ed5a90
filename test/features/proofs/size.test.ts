import { expect, test } from '@jest/globals';
import { start } from '../../cli/harness.js';
import { apiAt } from '../../support/api.js';
import { prove } from '../../support/proofs.js';
import { connection, keyFolders, wipe } from '../../support/server.js';

test('a proof that would not fit in the heap is refused, and a shallower one is given', async () => {
  await wipe();
  const { uri, username, password } = connection();
  const env = {
    NEO4J_URI: uri,
    NEO4J_USERNAME: username,
    NEO4J_PASSWORD: password,
    NODE_OPTIONS: '--max-old-space-size=200',
  };
  const server = start(['serve', '--port', '0', '--key-dir', keyFolders], env);
  const t = apiAt(/ready at (\S+)/.exec(await server.printed('stdout', 'Query it'))[1]);
  for (let i = 0; i < 6; i++) {
    const facets = { [`t${i + 1}`]: { plan: { text: String(i).repeat(2_500_000) } } };
    await t.send(t.done(`job${i}`, 1, `t${i} -> t${i + 1}`, { facets }));
  }
  await expect(prove(t, 't0')).rejects.toThrow(
    /would be larger than \d+ MB. Give it a depth.*or give the server a larger heap/,
  );
  expect((await prove(t, 't0', { depth: 2 })).edges).toHaveLength(2);
});
