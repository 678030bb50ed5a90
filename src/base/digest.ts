import { hash } from 'node:crypto';

export const KEY_LENGTH = 22;
const KEY = new RegExp(`^[\\w-]{${KEY_LENGTH}}$`);

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** 132 bits of SHA-256: short enough to index, whatever the length of the text. */
export function shortDigest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, KEY_LENGTH);
}

/** A fixed-size key for a tuple. JSON keeps the parts apart, whatever characters they hold. */
export function keyOf(...parts: unknown[]): string {
  return shortDigest(JSON.stringify(parts));
}

/** A key for a pair, such as an asset and its tag. `other` is hashed only if it is not a key already. */
export function pairKey(subject: string, mark: string, other: string): string {
  return subject + mark + (KEY.test(other) ? other : `:${shortDigest(other)}`);
}
