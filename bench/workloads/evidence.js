// What auditors ask for, and what an admin does with the journal.
import { createPublicKey } from 'node:crypto';
import { linesOf } from '../../dist/ingestors/formats/files/lines.js';
import { ExportCheck } from '../../dist/src/features/backup/check-export.js';
import { verifyProof } from '../../dist/src/verifier/verify.js';
import { checkEqual, checkSame, WrongAnswer } from '../checks.js';
import { labelEvent } from '../estate/events.js';
import { HUB_TAG, REPORT_LABELS, typicalColumns } from '../estate/questions.js';
import { fullName } from '../servers/headwater.js';
import { figure, repeat, timeFigures } from '../timing.js';
import { HubTag } from './hub-tag.js';
import { BATCHES, sendNight, warmUp } from './ingest.js';

const STATE =
  'query ($tags: [String!]) { labelState(tags: $tags) { assets { asset { name ... on Column { dataset { name } } } } } }';
const ERASE = 'mutation ($texts: [String!]!) { textErase(texts: $texts, reason: "bench") { facts rebuilds } }';
const ADDRESS = 'jane.doe@example.com';

async function timed(work) {
  const began = performance.now();
  const value = await work();
  return { value, ms: performance.now() - began };
}

async function proofs({ server, model }) {
  const key = createPublicKey((await server.graphql('{ journal { key { pem } } }')).data.journal.key.pem);
  const columns = typicalColumns(model);
  let note;
  const rounds = await repeat({ times: 9 }, async (round) => {
    const { name: column, ...dataset } = columns[round];
    const { ms, text } = await server.send(
      'GET',
      `/api/v1/proof?${new URLSearchParams({ ...dataset, column, direction: 'upstream' })}`,
    );
    const verified = await timed(() => verifyProof(JSON.parse(text), [key]).proof);
    const { assets, facts } = verified.value;
    const upstream = assets.filter(({ depth }) => depth !== undefined).length;
    checkEqual('Columns in the proof', upstream, model.upstream(model.column(columns[round])).columns.length);
    note = `${upstream} columns, ${facts.length} facts, ${(text.length / 1e6).toFixed(1)} MB`;
    return { proof: ms, check: verified.ms };
  });
  return timeFigures(rounds, { proof: note });
}

/** Goes deeper until the server's heap no longer allows it, which the server must survive. */
async function largestProof({ server }) {
  let largest;
  for (let depth = 1; ; depth++) {
    const { status, ms, text } = await server.exchange('GET', `/api/v1/proof?tag=${HUB_TAG}&depth=${depth}`);
    if (status === 400 && text.includes('would be larger')) return { largest };
    checkEqual('The status of a proof', status, 200);
    const { assets, truncated } = JSON.parse(Buffer.from(JSON.parse(text).payload, 'base64').toString()).predicate;
    largest = figure('ms', [ms], `${depth} hops, ${assets.length} assets, ${Math.round(text.length / 1e6)} MB`);
    if (!truncated) return { largest };
  }
}

async function listings({ server, model }) {
  const { columns } = new HubTag(server, model);
  const rounds = await repeat({ times: 3 }, async () => {
    const { ms, data } = await server.graphql(STATE, { tags: [HUB_TAG] });
    checkSame(
      'Columns in the state',
      data.labelState.assets
        .map(({ asset }) => asset)
        .filter(({ dataset }) => dataset)
        .map(fullName),
      columns,
    );
    const report = await server.send('GET', `/api/v1/reports/exposure?tag=${HUB_TAG}`);
    checkEqual('Rows of the exposure report', report.text.split('\r\nholds,').length - 1, columns.length);
    return { state: ms, exposure: report.ms };
  });
  return timeFigures(rounds, { state: `${columns.length} columns` });
}

async function erasure({ server, model }) {
  const event = labelEvent(model.tables[0], REPORT_LABELS);
  await server.sendEvent(JSON.stringify({ ...event, note: ADDRESS }));
  const { ms, data } = await server.graphql(ERASE, { texts: [ADDRESS] });
  checkEqual('The erasure', data.textErase, { facts: 1, rebuilds: false });
  return { erase: figure('ms', [ms]) };
}

const perSecond = (facts, ms) => figure('facts/s', [(facts * 1000) / ms]);

/** Leaves the export in `kept`, for `restore`. */
export async function evidence(trial, kept) {
  const figures = {
    ...(await proofs(trial)),
    ...(await largestProof(trial)),
    ...(await listings(trial)),
    ...(await erasure(trial)),
  };
  const { value: bytes, ms } = await timed(async () =>
    Buffer.from(await (await fetch(`${trial.server.url}/api/v1/journal`)).arrayBuffer()),
  );
  const check = new ExportCheck((problem) => {
    throw new WrongAnswer(problem);
  });
  const verified = await timed(async () => {
    const items = check.read(linesOf([bytes], Infinity));
    while (!(await items.next()).done);
  });
  const { facts } = Object.assign(kept, check.header, { bytes });
  const size = `${(bytes.length / facts / 1000).toFixed(1)} KB each, gzipped`;
  return { ...figures, export: { ...perSecond(facts, ms), note: size }, verify: perSecond(facts, verified.ms) };
}

export async function restore({ server, model }, { bytes, facts, root }) {
  const { ms, text } = await server.send('POST', '/api/v1/journal', bytes);
  checkEqual('The root after an import', JSON.parse(text).root, root);
  await new HubTag(server, model).checkColumns(true);
  const rebuild = await server.graphql('mutation { graphRebuild { facts } }');
  await new HubTag(server, model).checkColumns(true);
  return { rate: perSecond(facts, ms), rebuild: perSecond(facts, rebuild.ms) };
}

/** What an import is compared with: a fresh server takes the events that the export has, and the hub's tag. */
export async function inBatches(trial) {
  const warm = await timed(() => warmUp(trial, BATCHES));
  const { ms } = await sendNight(trial, BATCHES);
  const tag = await timed(() => new HubTag(trial.server, trial.model).set(true));
  return { rate: perSecond(await trial.server.storedFacts(), warm.ms + ms + tag.ms) };
}
