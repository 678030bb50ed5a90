// DSSE 1.0, with Ed25519.
import { type KeyObject, verify } from 'node:crypto';
import { ensure } from './failure.js';

export const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

export interface SignedEnvelope {
  payloadType: string;
  payload: string;
  /** `keyid` is a hint for people, and is not signed. */
  signatures: { keyid?: string; sig: string }[];
}

/** DSSE's pre-authentication encoding, which is what a signature covers. */
export function preAuthentication(type: string, payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}

/** Decodes standard or URL-safe base64 strictly. Node alone would skip other characters, and so hide damage. */
export function fromBase64(text: unknown, what: string): Buffer {
  ensure(typeof text === 'string', `${what} is missing.`);
  const bytes = Buffer.from(text, 'base64');
  const standard = bytes.toString('base64');
  const isSpelledSo = (spelling: string): boolean => text === spelling || text === spelling.replace(/={1,2}$/, '');
  ensure(
    isSpelledSo(standard) || isSpelledSo(standard.replaceAll('+', '-').replaceAll('/', '_')),
    `${what} is not base64.`,
  );
  return bytes;
}

/** The payload, and which of the keys signed it. */
export function openEnvelope(
  envelope: SignedEnvelope,
  keys: readonly KeyObject[],
): { payload: Buffer; key: KeyObject } {
  ensure(Array.isArray(envelope?.signatures), 'This is not a DSSE envelope: it has no list of signatures.');
  ensure(envelope.payloadType === PAYLOAD_TYPE, `The payloadType is not ${PAYLOAD_TYPE}.`);
  const payload = fromBase64(envelope.payload, 'The payload');
  const signed = preAuthentication(envelope.payloadType, payload);
  const signatures = envelope.signatures.map((signature) => fromBase64(signature?.sig, 'A signature'));
  const key = keys.find((candidate) => signatures.some((signature) => verify(null, signed, candidate, signature)));
  ensure(key, 'The signature does not match: the file was changed, or another key signed it.');
  return { payload, key };
}
