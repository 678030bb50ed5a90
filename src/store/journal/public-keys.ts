import { createPublicKey, hash, type KeyObject } from 'node:crypto';
import { InvalidInput } from '../../base/errors.js';
import { noteKeyId, typedKey } from '../../verifier/checkpoint.js';

const PEM = /-----BEGIN PUBLIC KEY-----([^-]+)-----END PUBLIC KEY-----/g;

export function pemOf(key: KeyObject): string {
  return key.export({ type: 'spki', format: 'pem' }).toString();
}

/** The SHA-256 of the key in DER, as `openssl pkey -pubin -outform DER | sha256sum` gives it. */
export function keyFingerprintOf(key: KeyObject): string {
  return hash('sha256', key.export({ type: 'spki', format: 'der' }));
}

/** The key in the form that tools for C2SP's signed notes take. */
export function verifierKeyOf(origin: string, key: KeyObject): string {
  return `${origin}+${noteKeyId(origin, key).toString('hex')}+${typedKey(key).toString('base64')}`;
}

function ed25519In(base64: string): KeyObject | undefined {
  try {
    const key = createPublicKey({ key: Buffer.from(base64, 'base64'), type: 'spki', format: 'der' });
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

/** Every key in a text, however mail has wrapped or indented it. `what` names the text in an error. */
export function publicKeysIn(text: string, what: string): KeyObject[] {
  if (text.includes('PRIVATE KEY')) throw new InvalidInput(`${what} holds a private key. Use its public half.`);
  const keys = [...text.replaceAll('\u00a0', ' ').matchAll(PEM)].map(([, base64 = '']) => ed25519In(base64));
  if (keys.length > 0 && keys.every((key) => key !== undefined)) return keys;
  throw new InvalidInput(`${what} is not an Ed25519 public key in PEM, as \`headwater journal key\` prints it.`);
}
