import { hash } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { uniqueBy } from '../../base/collections.js';
import type { Command } from '../../commands/index.js';
import type { Target } from '../../model/graph/target.js';
import type { Journal } from '../../query/journal/journal.js';
import type { Reader } from '../../query/reader/reader.js';
import type { Head } from '../../store/journal/head.js';
import type { SigningKey } from '../../store/journal/signer.js';
import type { SignedEnvelope } from '../../verifier/dsse.js';
import { type InTotoStatement, predicateTypeOf, STATEMENT_TYPE, VERSION } from '../../verifier/format.js';
import { type Verified, verifyProof } from '../../verifier/verify.js';
import { plainName } from './asset-table.js';
import { buildProof } from './build.js';
import { type ProofRequest, resolveRequest } from './query.js';
import { describeQuestion } from './views/words.js';
import { packagePath } from '../../base/package-root.js';
import { openCheckpoint } from '../../verifier/checkpoint.js';

/** A larger proof takes long enough to verify that producers would wait, so another thread does that. */
const LARGE_BYTES = 2_000_000;

export interface IssuedProof extends Verified {
  envelope: SignedEnvelope;
}

/** The bytes of the in-toto statement, and the key that signed its checkpoint. */
export interface DraftedProof {
  payload: Buffer;
  key: SigningKey;
}

/** Does the part of issuing a proof that needs the lock, and gives the command that records the export. */
export async function draftProof(
  reader: Reader,
  journal: Journal,
  head: Head,
  request: ProofRequest,
  actor: string,
): Promise<[Command, DraftedProof]> {
  const query = await resolveRequest(reader, request);
  const statement: InTotoStatement = {
    _type: STATEMENT_TYPE,
    subject: [{ name: journal.origin, digest: { sha256: journal.root.toString('hex') } }],
    predicateType: predicateTypeOf(VERSION),
    predicate: await buildProof(reader, journal, head, query, actor),
  };
  const payload = Buffer.from(JSON.stringify(statement));
  const datasets = uniqueBy([...query.starts, ...(query.run?.inputs ?? [])], ({ container }) => container.key);
  const assets = datasets.map(({ container }): Target => ({ kind: 'dataset', ...plainName(container) }));
  return [
    { command: 'proofExport', assets, subject: describeQuestion(query.question), digest: hash('sha256', payload) },
    { payload, key: await journal.key() },
  ];
}

/** Signs a proof and verifies it, so that one which would not verify is never issued. */
export async function issueProof({ payload, key }: DraftedProof): Promise<IssuedProof> {
  const [envelope, { publicKey }] = [key.envelope(payload), key];
  if (payload.length < LARGE_BYTES) return { ...verifyProof(envelope, [publicKey]), envelope };
  const workerData = { envelope, publicKey };
  await once(
    new Worker(packagePath('dist/src/features/proofs/verify-worker.js'), { workerData, execArgv: [] }),
    'message',
  );
  const { predicate: proof } = JSON.parse(payload.toString()) as InTotoStatement;
  return {
    proof,
    version: VERSION,
    checkpoint: openCheckpoint(proof.checkpoint, [publicKey]),
    payload,
    key: publicKey,
    envelope,
  };
}
