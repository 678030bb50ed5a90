import { createHash } from 'node:crypto';
import { memoised } from './memo.js';

export const KEY_LENGTH = 22;

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** 132 bits of SHA-256: short enough to index, whatever the length of the text. */
export function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, KEY_LENGTH);
}

const digestOfKey = memoised(shortDigest);

/** A fixed-size key for a tuple. JSON keeps the parts apart, whatever characters they hold. */
export function keyOf(...parts: unknown[]): string {
  return digestOfKey(JSON.stringify(parts));
}
