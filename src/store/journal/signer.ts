// The key that signs checkpoints and proofs. It lives in a folder, and never in Neo4j.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapAll } from '../../base/collections.js';
import { shortDigest } from '../../base/digest.js';
import { Conflict, messageOf } from '../../base/errors.js';
import { readIfThere, writeAtomically } from '../../base/files.js';
import { type Checkpoint, noteKeyId, parseCheckpoint } from '../../verifier/checkpoint.js';
import { PAYLOAD_TYPE, preAuthentication, type SignedEnvelope } from '../../verifier/dsse.js';
import { isConsistent } from '../../verifier/merkle.js';
import { keyFingerprintOf, pemOf } from './public-keys.js';
import type { StoredTree } from './tree.js';

const PRIVATE = { mode: 0o600 };

export function newSigningKey(): KeyObject {
  return generateKeyPairSync('ed25519').privateKey;
}

function privatePem(key: KeyObject): string {
  return key.export({ type: 'pkcs8', format: 'pem' }).toString();
}

async function agree(tree: StoredTree, one: Checkpoint, other: Checkpoint): Promise<boolean> {
  const [older, newer] = one.size <= other.size ? [one, other] : [other, one];
  if (older.size === 0) return true;
  const path = await tree.consistency(older.size, newer.size).catch((error: unknown) => {
    if (error instanceof Conflict) return undefined;
    throw error;
  });
  return path !== undefined && isConsistent(older, newer, path);
}

/** One key, as it was when it was read. */
export class SigningKey {
  readonly publicKey: KeyObject;

  constructor(
    private readonly key: KeyObject,
    private readonly signer: Signer,
  ) {
    this.publicKey = createPublicKey(key);
  }

  /** Signs a checkpoint, unless it contradicts the largest that this key has signed. */
  checkpoint(tree: StoredTree, checkpoint: Checkpoint): Promise<string> {
    const { origin, size, root } = checkpoint;
    const file = join(this.signer.folder, 'signed', shortDigest(`${keyFingerprintOf(this.publicKey)} ${origin}`));
    return this.signer.inTurn(async () => {
      const note = await readIfThere(file);
      const last = note === undefined ? undefined : parseCheckpoint(note);
      if (last && !(await agree(tree, last, checkpoint))) {
        throw new Conflict(
          `The journal no longer agrees with the checkpoint of size ${last.size} that this key signed. If an older backup was restored, run \`headwater journal rotate\`. If not, the journal was tampered with.`,
        );
      }
      const text = `${origin}\n${size}\n${root.toString('base64')}\n`;
      const signature = Buffer.concat([noteKeyId(origin, this.publicKey), sign(null, Buffer.from(text), this.key)]);
      const signed = `${text}\n— ${origin} ${signature.toString('base64')}\n`;
      if (!last || size > last.size) await writeAtomically(file, signed);
      return signed;
    });
  }

  envelope(payload: Buffer): SignedEnvelope {
    const sig = sign(null, preAuthentication(PAYLOAD_TYPE, payload), this.key).toString('base64');
    const signatures = [{ keyid: keyFingerprintOf(this.publicKey), sig }];
    return { payloadType: PAYLOAD_TYPE, signatures, payload: payload.toString('base64') };
  }
}

export class Signer {
  private readonly file: string;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(readonly folder: string) {
    this.file = join(folder, 'signing-key.pem');
  }

  /** The key is read each time, since a replica that shares the folder may have rotated it. The first use makes it. */
  async current(): Promise<SigningKey> {
    try {
      if ((await readIfThere(this.file)) === undefined) {
        await writeAtomically(this.file, privatePem(newSigningKey()), { ...PRIVATE, onlyIfNew: true });
      }
      const key = createPrivateKey(await readFile(this.file));
      if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is no Ed25519 key');
      return new SigningKey(key, this);
    } catch (error) {
      throw new Conflict(`The server cannot use the signing key in its key folder: ${messageOf(error)}`);
    }
  }

  async retired(): Promise<KeyObject[]> {
    const folder = join(this.folder, 'retired');
    const names = (await readdir(folder).catch((): string[] => [])).filter((name) => name.endsWith('.pem')).sort();
    return mapAll(names, async (name) => createPublicKey(await readFile(join(folder, name))));
  }

  /** Keeps the public half of the old key, and destroys the private one. */
  async replace({ publicKey }: SigningKey, next: KeyObject): Promise<void> {
    await writeAtomically(join(this.folder, 'retired', `${Date.now()}.pem`), pemOf(publicKey));
    await writeAtomically(this.file, privatePem(next), PRIVATE);
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => undefined);
    return done;
  }
}
