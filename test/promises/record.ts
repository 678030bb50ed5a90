// Writes the baseline of the store's current format.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packagePath } from '../../src/base/package-root.js';
import { exported } from '../features/backup/exports.js';
import { facet, withSql } from '../support/facts.js';
import { governed, tested, unique } from '../support/governance.js';
import { proofFile } from '../support/proofs.js';
import { startServer } from '../support/server.js';
import { dumpStore } from './store.js';
import { routes, surface } from './surface.js';

export const ADMIN_KEY = 'an-admin-key-that-is-long-enough';

const LABEL = '{ name inherited origins { nodes { id } } declarations { source actor at reason } }';
const COMMON = `id namespace name description firstSeenAt removedAt tags ${LABEL} owners ${LABEL}`;
const QUESTION = `{
  datasets { nodes { ${COMMON} tier otherNames { name } possibleTags { name } health { status }
    columns { nodes { ${COMMON} type blocks { tag } rename { status } } } } }
  jobs { nodes { ${COMMON} certification { approvals { actor } } } }
  runs { nodes { id state startedAt endedAt parent { id } facets sql } }
  lineage(of: { dataset: { namespace: "postgres://db:5432", name: "people" } }, direction: DOWNSTREAM, since: "2000-01-01") {
    edges { from { id } to { id } job { id } firstSeenAt endedAt blind columnEdges { from { id } to { id } endedAt parsed } } }
  drift { nodes { kind at before after } }
  search(text: "mail") { nodes { asset { id } } }
  findings(filter: { statuses: [OPEN, ACKNOWLEDGED, RESOLVED, ACCEPTED] }) { nodes { number status message history { step at } } }
  policy { number commit document } checks { nodes { number verdict digest } }
  audit(first: 1000) { nodes { cursor kind tag owner summary asset { id } } }
  apiKeys { name roles } ingestWarnings { nodes { message } }
  journal { size root }
}`;

async function fill(t) {
  const must = async (call, selection?) => {
    const payload = await t.mutate(call, selection);
    if (payload.errors.length > 0) throw new Error(payload.errors[0].message);
    return payload;
  };
  const copy = (minute, sql, options = {}) => withSql(t.done('copy', minute, 'people -> list', options), sql);
  const runFacets = { plan: facet({ text: 'a long plan '.repeat(50) }), note: facet({ by: 'somebody@example.com' }) };
  await t.send(
    t.snapshot(1, { people: 'id:int mail:text phone:text' }),
    copy(2, 'insert into list (a) select mail from people', { runFacets }),
  );
  await t.parsed();
  await t.apply(
    {
      tiers: ['open', 'closed'],
      tags: { pii: { tier: 'closed', maskedAs: 'hashed', retained: true } },
      assign: [{ match: { dataset: 'people', column: 'mail' }, tags: 'pii' }],
      rules: [{ name: 'no-leaks', match: { dataset: 'export' }, forbidTags: 'pii' }],
    },
    'commit: "c1"',
  );
  const last = copy(3, 'insert into list (a, b) select id, md5(mail) from people', { parent: ['night', 'first'] });
  await t.send(
    last,
    t.done('send', 3, 'list -> export', { cols: 'export.a <- list.a; export.b <- list.b; export.* <- list.a' }),
    t.done('train', 3, 'list -> model', {
      facets: {
        model: {
          symlinks: { identifiers: [{ namespace: t.namespace, name: 'alias', type: 'TABLE' }] },
          schema: { fields: 1 },
        },
      },
    }),
    t.done('test', 4, 'list', { facets: { list: tested(unique(false)) } }),
    t.event('FAIL', 'send', 5),
    t.snapshot(6, { people: 'id:bigint mail:text mobile:text' }),
  );
  await t.parsed();
  // Enough that its logs have pages, and their directories too.
  await t.sendBatch(Array.from({ length: 100 }, (_, i) => t.done('often', (i + 1) / 200, 'seed -> fresh')));
  await t.own('people', 'red');
  await t.block('export.b', 'hashed');
  await must(`edgeDeclare(from: ${t.of('export.a')}, to: ${t.of('board.tile')}, create: true)`);
  const { nodes } = await t.ask('findings { nodes { number } }');
  await must(`findingAcknowledge(findings: [${nodes[0].number}], reason: "seen")`);
  const approver = governed(t.url, (await must('keyCreate(name: "approver", roles: [APPROVER])', 'secret')).secret);
  await t.gql('mutation($record: JSON!) { checkRun(records: [{ record: $record }]) { errors { code } } }', {
    record: last,
  });
  await approver.mutate('checkApprove(check: 1, environment: "production", reason: "known")');
  await must('keyRevoke(name: "approver")');
  await must('textErase(texts: ["somebody@example.com"], reason: "asked")');
  await must('runsPrune(before: "2100-01-01")');
}

export async function record(folder) {
  const server = await startServer({ adminKey: ADMIN_KEY });
  const t = governed(server.url, ADMIN_KEY);
  await fill(t);
  const proof = await proofFile(t, 'export.a', { direction: 'UPSTREAM' });
  const recorded = {
    question: QUESTION,
    answer: await t.gql(QUESTION),
    proof: JSON.parse(proof),
    key: (await t.ask('journal { key { pem } }')).key.pem,
    backup: await exported(server.url, ADMIN_KEY),
    surface: surface(),
    schema: readFileSync(packagePath('schema.graphql'), 'utf8'),
  };
  await server.stop();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'store.json.gz'), gzipSync(await dumpStore()));
  writeFileSync(join(folder, 'release.json.gz'), gzipSync(JSON.stringify(recorded)));
  writeFileSync(join(folder, 'routes.json'), `${JSON.stringify(await routes(), null, 2)}\n`);
}
