// The files that an auditor keeps: public keys and checkpoints.
import type { KeyObject } from 'node:crypto';
import type { Option } from 'commander';
import { flatMapAll } from '../base/collections.js';
import { InvalidInput } from '../base/errors.js';
import { readTextFile } from '../base/files.js';
import { publicKeysIn } from '../store/journal/public-keys.js';
import { type Checkpoint, openCheckpoint, parseCheckpoint } from '../verifier/checkpoint.js';
import { VerificationError } from '../verifier/failure.js';
import { listOption } from './options.js';

export function keyOption(): Option {
  return listOption('--key <file>', 'a public key that you trust, as `journal key` prints it', String);
}

export function readKeys(paths: readonly string[]): Promise<KeyObject[]> {
  return flatMapAll(paths, async (path) => publicKeysIn(await readTextFile(path), path));
}

/** Undoes the white space and code fences that editors and mail add. If keys are given, one must have signed it. */
export async function readCheckpoint(path: string, keys: readonly KeyObject[]): Promise<Checkpoint> {
  const lines = (await readTextFile(path)).split(/\r\n?|\n/).map((line) => line.replaceAll('\u00a0', ' ').trim());
  const filled = lines.filter((line) => line !== '' && !line.startsWith('```'));
  const signatures = filled.filter((line) => line.startsWith('— '));
  const note = [...filled.filter((line) => !signatures.includes(line)), '', ...signatures, ''].join('\n');
  try {
    return keys.length > 0 ? openCheckpoint(note, keys) : parseCheckpoint(note);
  } catch (error) {
    throw error instanceof VerificationError ? new InvalidInput(`${path}: ${error.message}`) : error;
  }
}
