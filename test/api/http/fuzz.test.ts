// Valid input with one part damaged. HEADWATER_FUZZ_RUNS=5000 tries more.
import { beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { packagePath } from '../../../src/base/package-root.js';
import { readPolicyFiles } from '../../../src/rules/policy/files.js';
import { VerificationError } from '../../../src/verifier/failure.js';
import { verifyProof } from '../../../src/verifier/verify.js';
import { apiAt } from '../../support/api.js';
import { everything, shopEvents } from '../../support/everything.js';
import { proofFile, publicKey } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';

const OPTIONS = { seed: 7, numRuns: Number(process.env.HEADWATER_FUZZ_RUNS ?? 60), endOnFailure: true };
const ODD = [
  null,
  '',
  ' ',
  0,
  -1,
  1e300,
  true,
  [],
  {},
  [null],
  [[]],
  '__proto__',
  'constructor',
  '\u0000',
  '\u0001',
  '\ud800',
  '*',
  'a.b',
  { name: 'x' },
];
const logged = [];
const server = useServer({ log: { error: (error) => logged.push(error), info() {}, warn() {}, debug() {} } });
let t;

function pathsOf(value, path = []) {
  const children = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  return children.flatMap((key) => [[...path, key], ...pathsOf(value[key], [...path, key])]);
}

/** One of the samples, with a value replaced, removed or put under another key. */
function damaged(samples) {
  const harm = fc.oneof(fc.constantFrom(...ODD, undefined), fc.jsonValue({ maxDepth: 2 }));
  return fc
    .tuple(fc.constantFrom(...samples), fc.noBias(fc.nat()), harm, fc.boolean())
    .map(([sample, place, value, moves]) => {
      const copy = structuredClone(sample);
      const paths = pathsOf(copy).filter((path) => !path.at(-1).startsWith('_'));
      const path = paths[place % paths.length];
      const holder = path.slice(0, -1).reduce((parent, key) => parent[key], copy);
      if (moves && typeof value === 'string' && !Array.isArray(holder)) {
        Object.defineProperty(holder, value, {
          value: holder[path.at(-1)],
          enumerable: true,
          writable: true,
          configurable: true,
        });
      } else holder[path.at(-1)] = value;
      return copy;
    });
}

const size = async () => (await t.ask('journal { size }')).size;

async function expectWholeOrNothing(path, body) {
  await server.parsed();
  const before = await size();
  const { status, text } = await t.post(path, body);
  expect([status, logged]).toEqual([status === 201 ? 201 : 400, []]);
  expect((await size()) > before).toBe(status === 201 && !JSON.parse(text).duplicate);
}

async function expectAnswered(query, variables) {
  const { status } = await t.post('/graphql', { query, variables });
  expect([status < 500, logged]).toEqual([true, []]);
}

beforeAll(async () => {
  t = apiAt(server.url, 'db');
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }));
  await t.tag('a.x', 'pii');
});

test('events', async () => {
  const facets = {
    b: {
      symlinks: { identifiers: [{ namespace: 'db', name: 'c', type: 'TABLE' }] },
      tags: { tags: [{ key: 'k', value: 'v', field: 'y' }] },
      ownership: { owners: [{ name: 'o' }] },
      lifecycleStateChange: { lifecycleStateChange: 'RENAME', previousIdentifier: { namespace: 'db', name: 'old' } },
      dataQualityAssertions: { assertions: [{ assertion: 'unique', success: false }] },
    },
  };
  const small = t.done('job', 2, 'a -> b', {
    cols: 'b.y <- a.x:masked; b.* <- a.k',
    schema: { b: 'y:int' },
    facets,
    parent: ['dag', 'run'],
  });
  const real = shopEvents()
    .filter(({ outputs }) => outputs?.[0]?.facets?.columnLineage)
    .slice(0, 3);
  await fc.assert(
    fc.asyncProperty(fc.oneof(damaged([small]), damaged([small]), damaged(real)), (event) =>
      expectWholeOrNothing('/api/v1/lineage', event),
    ),
    OPTIONS,
  );
});

test('snapshots', async () => {
  const fields = [
    { name: 'x', type: 'int', nullable: false, description: 'd' },
    { name: 's', type: 'struct', fields: [{ name: 'f', type: 'text' }] },
  ];
  const snapshot = t.snapshot(3, { s_one: fields, s_two: 'x:int' }, { complete: { prefix: 's_' } });
  await fc.assert(
    fc.asyncProperty(damaged([snapshot]), (sent) => expectWholeOrNothing('/api/v1/snapshots', sent)),
    OPTIONS,
  );
});

test('policies', async () => {
  const { policy } = await readPolicyFiles([packagePath('examples', 'shop', 'policy')]);
  const query =
    'mutation($policy: JSON!) { policyPlan(policy: $policy) { errors { message } plan { findingsOpened } } }';
  await fc.assert(
    fc.asyncProperty(damaged([policy]), (sent) => expectAnswered(query, { policy: sent })),
    OPTIONS,
  );
});

test('cursors and ids', async () => {
  const lists = ['datasets', 'columns', 'jobs', 'runs', 'drift', 'audit', 'findings', 'checks', 'ingestWarnings'];
  const valid = await Promise.all(lists.map((list) => t.ask(`${list}(first: 1) { pageInfo { endCursor } }`)));
  const texts = [...valid.map(({ pageInfo }) => pageInfo.endCursor), (await t.read('b.y', 'id')).id].filter(Boolean);
  const cursor = fc
    .tuple(
      fc.constantFrom(...texts),
      fc.noBias(fc.nat()),
      fc.oneof(fc.string(), fc.constantFrom('-1', '1e99', 'NaN', '\u0000', '')),
    )
    .map(([text, place, rest]) => {
      const inner = Buffer.from(text, 'base64url').toString();
      return Buffer.from(inner.slice(0, place % (inner.length + 1)) + rest).toString('base64url');
    });
  await fc.assert(
    fc.asyncProperty(cursor, async (text) => {
      // One refusal ends a query, so each list is asked alone.
      for (const list of lists) {
        await expectAnswered(`query($text: String) { ${list}(first: 1, after: $text) { pageInfo { endCursor } } }`, {
          text,
        });
      }
      await expectAnswered('query($text: ID!) { node(id: $text) { id } }', { text });
    }),
    OPTIONS,
  );
});

test('proofs', async () => {
  const [envelope, key] = [JSON.parse(await proofFile(t, 'a.x')), await publicKey(t)];
  fc.assert(
    fc.property(damaged([envelope]), (sent) => {
      const isIntact =
        sent.payload === envelope.payload &&
        sent.payloadType === envelope.payloadType &&
        sent.signatures?.[0]?.sig === envelope.signatures[0].sig;
      fc.pre(!isIntact);
      expect(() => verifyProof(sent, [key])).toThrow(VerificationError);
    }),
    OPTIONS,
  );
});

test('after all that, the graph is what the journal gives', async () => {
  await server.parsed();
  const before = await everything(t);
  await t.mutate('graphRebuild');
  expect([await everything(t), logged]).toEqual([before, []]);
});
