// Verifies a lineage proof. This folder needs only node:crypto and one file that reads times, so start reading here.
import type { KeyObject } from 'node:crypto';
import { type Checkpoint, openCheckpoint } from './checkpoint.js';
import { openEnvelope, type SignedEnvelope } from './dsse.js';
import { EnclosedFacts, timeIn } from './enclosed.js';
import { ensure, VerificationError } from './failure.js';
import { type InTotoStatement, type Proof, predicateTypeOf, STATEMENT_TYPE, VERSION, type Version } from './format.js';
import { ProofCheck } from './proof-check.js';

export interface Verified {
  proof: Proof;
  /** The version of the rules that the proof was verified by. Those of version 1 catch less. */
  version: Version;
  checkpoint: Checkpoint;
  /** The bytes that were signed, and the key that signed them. */
  payload: Buffer;
  key: KeyObject;
}

function isNewerThanVersion1({ doubts, possible, assets, declarations }: Proof, facts: EnclosedFacts): boolean {
  return Boolean(
    doubts ||
      possible ||
      assets.some(({ column, possibleTags, dropped }) => dropped || (column !== undefined && possibleTags)) ||
      declarations.some(({ covers }) => covers) ||
      facts.all('COMMAND').some(({ payload }) => payload.command === 'tagsRuleOut' || payload.upgradesTo),
  );
}

function verify(envelope: SignedEnvelope, keys: readonly KeyObject[]): Verified {
  const { payload, key } = openEnvelope(envelope, keys);
  const { _type, predicateType, subject, predicate: proof } = JSON.parse(payload.toString()) as InTotoStatement;
  const version = ([1, VERSION] as const).find((one) => predicateTypeOf(one) === predicateType);
  ensure(_type === STATEMENT_TYPE && version, `The statement is not of type ${predicateTypeOf(VERSION)}.`);

  const checkpoint = openCheckpoint(proof.checkpoint, [key]);
  ensure(checkpoint.size === proof.position, 'The checkpoint is not at the position that the proof is pinned to.');
  ensure(
    subject.length === 1 &&
      subject[0]?.name === checkpoint.origin &&
      subject[0].digest.sha256 === checkpoint.root.toString('hex'),
    "The statement's subject is not the checkpoint's journal.",
  );
  timeIn(proof.issuedAt, 'The proof');

  const facts = new EnclosedFacts(proof.facts);
  facts.checkAgainst(checkpoint);
  ensure(
    version === 1 ? !isNewerThanVersion1(proof, facts) : proof.doubts && proof.possible,
    `The proof says that it is of version ${version}, and its contents are of another.`,
  );
  new ProofCheck(proof, facts, version).run();
  return { proof, version, checkpoint, payload, key };
}

/** Throws a Failure that gives the reason, unless one of the keys signed the proof and its facts bear it out. */
export function verifyProof(envelope: unknown, keys: readonly KeyObject[]): Verified {
  try {
    return verify(envelope as SignedEnvelope, keys);
  } catch (error) {
    throw error instanceof VerificationError
      ? error
      : new VerificationError(`The proof is malformed: ${String(error)}`);
  }
}
