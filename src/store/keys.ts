// The API keys, which are derived from the journal and stored as one document.
import { FOREVER, type Micros } from '../base/time.js';
import type { KeyGrant } from '../model/access/roles.js';
import type { Head } from './journal/head.js';
import type { Cypher } from './neo4j/database.js';
import { statement } from './neo4j/statements.js';

const LOAD = statement<{ json: string; position: number }>('store/load-keys');
const SAVE = statement('store/save-keys');

export interface ApiKey extends KeyGrant {
  createdAt: Micros;
  createdBy: string;
  revokedAt?: Micros;
}

export type KeyCommand = ({ command: 'keyCreate' } & KeyGrant) | { command: 'keyRevoke'; name: string };

export function isActive({ revokedAt, expiresAt = FOREVER }: ApiKey, at: Micros): boolean {
  return revokedAt === undefined && at < expiresAt;
}

export async function loadKeys(cypher: Cypher): Promise<{ keys: ApiKey[]; position: number }> {
  const [{ json, position } = { json: '[]', position: 0 }] = await cypher.run(LOAD);
  return { keys: JSON.parse(json) as ApiKey[], position };
}

export async function saveKeys(
  { cypher, head }: { cypher: Cypher; head: Head },
  keys: readonly ApiKey[],
  position: number,
): Promise<void> {
  head.keyed = position;
  await cypher.run(SAVE, { json: JSON.stringify(keys), position });
}

export function keysAfter(keys: readonly ApiKey[], command: KeyCommand, by: { actor: string; at: Micros }): ApiKey[] {
  if (command.command !== 'keyCreate') {
    return keys.map((key) => (key.name === command.name && isActive(key, by.at) ? { ...key, revokedAt: by.at } : key));
  }
  const { name, hash, roles, namespaces, expiresAt } = command;
  return [...keys, { name, hash, roles, namespaces, expiresAt, createdAt: by.at, createdBy: by.actor }];
}
