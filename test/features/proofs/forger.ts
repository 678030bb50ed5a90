// Changes a proof, and signs it again with a key that is made here. Only its contents can then give it away.
import { generateKeyPairSync, sign } from 'node:crypto';
import { dsse } from '@sigstore/core';
import { noteKeyId, parseCheckpoint } from '../../../src/verifier/checkpoint.js';
import { VerificationError } from '../../../src/verifier/failure.js';
import { verifyProof } from '../../../src/verifier/verify.js';

export const { publicKey: forgersKey, privateKey } = generateKeyPairSync('ed25519');

export function resigned({ payloadType, payload }, change) {
  const statement = JSON.parse(Buffer.from(payload, 'base64').toString());
  const { text, origin } = parseCheckpoint(statement.predicate.checkpoint);
  const signature = Buffer.concat([noteKeyId(origin, forgersKey), sign(null, Buffer.from(text), privateKey)]);
  statement.predicate.checkpoint = `${text}\n— ${origin} ${signature.toString('base64')}\n`;
  change(statement.predicate, statement);
  const bytes = Buffer.from(JSON.stringify(statement));
  const signatures = [{ sig: sign(null, dsse.preAuthEncoding(payloadType, bytes), privateKey).toString('base64url') }];
  return { payloadType, payload: bytes.toString('base64url'), signatures };
}

export function failureOf(envelope, keys = [forgersKey]) {
  try {
    verifyProof(envelope, keys);
    return undefined;
  } catch (error) {
    if (error instanceof VerificationError) return error.message;
    throw error;
  }
}

/** Takes labels out, with all that come from them, and numbers the rest again. */
export function dropLabels(proof, isDropped) {
  const numbers = new Map();
  for (const [index, label] of proof.labels.entries()) {
    if (!isDropped(label) && (label.from === undefined || numbers.has(label.from))) numbers.set(index, numbers.size);
  }
  proof.labels = [...numbers.keys()].map((index) => ({
    ...proof.labels[index],
    from: numbers.get(proof.labels[index].from),
  }));
}
