// Checkpoints as C2SP's tlog-checkpoint and signed-note define them, with Ed25519.
import { hash, type KeyObject, verify } from 'node:crypto';
import { ensure } from './failure.js';
import type { TreeHead } from './merkle.js';

export interface Checkpoint extends TreeHead {
  /** The name of the journal, which is also the name of the key that signs for it. */
  origin: string;
}

const NOTE = /^(([^\s+]+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n(?:.+\n)*)\n((?:— \S+ \S+\n)+)$/;
const ED25519 = 1;

/** The signature type, then the 32 bytes of the key. */
export function typedKey(publicKey: KeyObject): Buffer {
  return Buffer.concat([Buffer.of(ED25519), Buffer.from(publicKey.export({ format: 'jwk' }).x ?? '', 'base64url')]);
}

export function noteKeyId(origin: string, publicKey: KeyObject): Buffer {
  return hash('sha256', Buffer.concat([Buffer.from(`${origin}\n`), typedKey(publicKey)]), 'buffer').subarray(0, 4);
}

/** Reads a checkpoint without checking its signatures. */
export function parseCheckpoint(note: string): Checkpoint & { text: string; signatures: string[] } {
  const [, text, origin = '', size, root = '', signatures = ''] = NOTE.exec(note) ?? [];
  ensure(text, 'The checkpoint is not an origin, a size, a root, a blank line and signatures.');
  return { origin, size: Number(size), root: Buffer.from(root, 'base64'), text, signatures: signatures.split('\n') };
}

/** Reads a checkpoint that one of the keys has signed. Signatures by other keys are ignored. */
export function openCheckpoint(note: string, keys: readonly KeyObject[]): Checkpoint {
  const { text, signatures, ...checkpoint } = parseCheckpoint(note);
  const isSigned = signatures.some((line) => {
    const [, name, encoded = ''] = line.split(' ');
    const bytes = Buffer.from(encoded, 'base64');
    return keys.some(
      (key) =>
        name === checkpoint.origin &&
        noteKeyId(name, key).equals(bytes.subarray(0, 4)) &&
        verify(null, Buffer.from(text), key, bytes.subarray(4)),
    );
  });
  ensure(isSigned, `The checkpoint of size ${checkpoint.size} has no valid signature by the key.`);
  return checkpoint;
}
