import { randomBytes } from 'node:crypto';
import { unique } from '../../base/collections.js';
import { sha256 } from '../../base/digest.js';
import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { FOREVER, type Micros } from '../../base/time.js';
import { checkList, filledText, handle } from '../../commands/checks.js';
import type { Role } from '../../model/access/roles.js';
import { type ApiKey, isActive, type KeyCommand, keysAfter, loadKeys, saveKeys } from '../../store/keys.js';
import type { Commit } from '../../writer/commit.js';

/** Lets a scanner for leaked secrets recognise a key. */
export const KEY_PREFIX = 'hw_';

export function newSecret(): string {
  return KEY_PREFIX + randomBytes(32).toString('base64url');
}

export interface KeyInput {
  name: string;
  roles: readonly Role[];
  namespaces?: readonly string[] | null;
  expiresAt?: Micros | null;
}

export interface KeyChange {
  commit: Commit;
  actor: string;
  /** An admin can sign in without a stored key. */
  hasOtherAdmin: boolean;
}

async function apply(
  { commit, actor, hasOtherAdmin }: KeyChange,
  before: ApiKey[],
  command: KeyCommand,
): Promise<ApiKey[]> {
  const at = commit.head.clock;
  const keys = keysAfter(before, command, { actor, at });
  if (!hasOtherAdmin && !keys.some((key) => isActive(key, at) && key.roles.includes('ADMIN'))) {
    throw command.command === 'keyCreate'
      ? Refusal.of(
          'INVALID',
          ['roles'],
          'The first key closes the server to all who have none, so it must have the role admin.',
        )
      : Refusal.of('INVALID', ['name'], `${command.name} is the last key with the role admin. Create another first.`);
  }
  await saveKeys(commit, keys, commit.nextPosition);
  return keys;
}

function namespacesOf({ roles, namespaces }: KeyInput): string[] | undefined {
  if (!namespaces) return undefined;
  if (roles.includes('ADMIN') || !roles.some((role) => ['PRODUCER', 'STEWARD', 'APPROVER'].includes(role))) {
    throw Refusal.of(
      'INVALID',
      ['namespaces'],
      'Namespaces confine the writes of a producer, steward or approver. They confine no reads, and no admin.',
    );
  }
  const given = checkList(namespaces, LIMITS.labelsPerCommand, ['namespaces']);
  return unique(given.map((name, index) => filledText(name, ['namespaces', String(index)], LIMITS.nameLength)));
}

export async function createKey(change: KeyChange, input: KeyInput, secret: string): Promise<[KeyCommand, ApiKey]> {
  const { cypher, head } = change.commit;
  const name = handle(input.name, ['name']);
  const roles = unique(checkList(input.roles, LIMITS.labelsPerCommand, ['roles']));
  const expiresAt = input.expiresAt ?? undefined;
  if ((expiresAt ?? FOREVER) <= head.clock) throw Refusal.of('INVALID', ['expiresAt'], 'expiresAt is in the past.');
  const { keys } = await loadKeys(cypher);
  if (keys.some((key) => key.name === name && isActive(key, head.clock))) {
    throw Refusal.of('INVALID', ['name'], `There is a key named ${name}. Revoke it, or choose another name.`);
  }
  const command = {
    command: 'keyCreate',
    name,
    hash: sha256(secret),
    roles,
    namespaces: namespacesOf(input),
    expiresAt,
  } as const;
  return [command, (await apply(change, keys, command)).at(-1) as ApiKey];
}

export async function revokeKey(change: KeyChange, name: string): Promise<[KeyCommand, ApiKey]> {
  const { cypher, head } = change.commit;
  const { keys } = await loadKeys(cypher);
  const index = keys.findIndex((key) => key.name === name && isActive(key, head.clock));
  if (index < 0) throw Refusal.of('NOT_FOUND', ['name'], `There is no active key named ${name}.`);
  const command = { command: 'keyRevoke', name } as const;
  return [command, (await apply(change, keys, command))[index] as ApiKey];
}
