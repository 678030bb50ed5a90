// Verifies a lineage proof. This folder needs only node:crypto and one file that reads times, so start reading here.
import type { KeyObject } from 'node:crypto';
import { type Checkpoint, openCheckpoint } from './checkpoint.js';
import { ClaimCheck } from './claims.js';
import { openEnvelope, type SignedEnvelope } from './dsse.js';
import { Enclosed, timeIn } from './enclosed.js';
import { ensure, Failure } from './failure.js';
import { PREDICATE_TYPE, type Proof, STATEMENT_TYPE, type Statement } from './format.js';

export interface Verified {
  proof: Proof;
  checkpoint: Checkpoint;
  /** The bytes that were signed, and the key that signed them. */
  payload: Buffer;
  key: KeyObject;
}

function verify(envelope: SignedEnvelope, keys: readonly KeyObject[]): Verified {
  const { payload, key } = openEnvelope(envelope, keys);
  const { _type, predicateType, subject, predicate: proof } = JSON.parse(payload.toString()) as Statement;
  ensure(
    _type === STATEMENT_TYPE && predicateType === PREDICATE_TYPE,
    `The statement is not of type ${PREDICATE_TYPE}.`,
  );

  const checkpoint = openCheckpoint(proof.checkpoint, [key]);
  ensure(checkpoint.size === proof.position, 'The checkpoint is not at the position that the proof is pinned to.');
  ensure(
    subject.length === 1 &&
      subject[0]?.name === checkpoint.origin &&
      subject[0].digest.sha256 === checkpoint.root.toString('hex'),
    "The statement's subject is not the checkpoint's journal.",
  );
  timeIn(proof.issuedAt, 'The proof');

  new ClaimCheck(proof, new Enclosed(proof.facts, checkpoint)).run();
  return { proof, checkpoint, payload, key };
}

/** Throws a Failure that gives the reason, unless one of the keys signed the proof and its facts bear it out. */
export function verifyProof(envelope: unknown, keys: readonly KeyObject[]): Verified {
  try {
    return verify(envelope as SignedEnvelope, keys);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(`The proof is malformed: ${String(error)}`);
  }
}
