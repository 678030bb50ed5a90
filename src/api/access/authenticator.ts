import { setTimeout as sleep } from 'node:timers/promises';
import { indexBy } from '../../base/collections.js';
import { sha256 } from '../../base/digest.js';
import { Unauthenticated, Unavailable } from '../../base/errors.js';
import { formatTime, now } from '../../base/time.js';
import type { Caller } from '../../model/access/roles.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import { type ApiKey, isActive, loadKeys } from '../../store/keys.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { KEY_PREFIX } from './keys.js';
import { Oidc, type OidcSettings } from './oidc.js';

export interface AccessSettings {
  /** A key with the role admin that is not in the store. */
  adminKey?: string;
  oidc?: OidcSettings;
}

const ANONYMOUS: Caller = { actor: 'anonymous', credential: 'NONE', roles: ['ADMIN'] };
const ADMIN: Caller = { actor: 'admin-key', credential: 'ADMIN_KEY', roles: ['ADMIN'] };

const MOST_ATTEMPTS = 50;

/** Tells from a credential who is calling. */
export class Authenticator {
  private readonly adminHash: string | undefined;
  readonly oidc: Oidc | undefined;
  private keyring = { position: 0, byHash: new Map<string, ApiKey>() };

  constructor(
    private readonly cypher: Cypher,
    private readonly heads: HeadWatcher,
    { adminKey, oidc }: AccessSettings,
  ) {
    this.adminHash = adminKey === undefined ? undefined : sha256(adminKey);
    this.oidc = oidc && new Oidc(oidc);
  }

  get hasOtherAdmin(): boolean {
    return this.adminHash !== undefined || this.oidc !== undefined;
  }

  /** Once a store has had a key it stays closed, so that an expiry cannot open it. */
  get isOpen(): boolean {
    return !this.hasOtherAdmin && this.heads.head.keyed === undefined;
  }

  /** `authorization` is the header of that name. */
  async admit(authorization: string | undefined): Promise<Caller> {
    if (this.isOpen) return ANONYMOUS;
    const token = /^\s*bearer +(\S+)\s*$/i.exec(authorization ?? '')?.[1];
    if (token === undefined) throw new Unauthenticated('This server needs a credential: Authorization: Bearer KEY.');
    // Digests are compared, so the time that it takes says nothing of a secret.
    const hash = sha256(token);
    if (hash === this.adminHash) return ADMIN;
    if (token.startsWith(KEY_PREFIX)) return this.holderOf(hash);
    if (this.oidc) return this.oidc.callerOf(token);
    throw new Unauthenticated(`The credential is no key of this server. A key starts with ${KEY_PREFIX}.`);
  }

  private async holderOf(hash: string): Promise<Caller> {
    // Another replica may have made it a moment ago.
    const key =
      (await this.keysAt(this.heads.head)).get(hash) ?? (await this.keysAt(await this.heads.look())).get(hash);
    if (!key) throw new Unauthenticated('The key is not one of this server.');
    const { name, roles, namespaces, expiresAt, revokedAt } = key;
    if (isActive(key, now())) return { actor: `key:${name}`, credential: 'API_KEY', roles, namespaces, expiresAt };
    const end = revokedAt === undefined ? `expired at ${formatTime(expiresAt as number)}` : 'was revoked';
    throw new Unauthenticated(`The key ${name} ${end}.`);
  }

  /** A commit becomes visible piece by piece, so the head may be a moment ahead of the keys. */
  private async keysAt({ keyed = 0 }: { keyed?: number }): Promise<Map<string, ApiKey>> {
    for (let attempt = 0; this.keyring.position < keyed; attempt += 1) {
      if (attempt === MOST_ATTEMPTS) throw new Unavailable('The store lacks its API keys.');
      if (attempt > 0) await sleep(attempt);
      const { keys, position } = await loadKeys(this.cypher);
      if (position > this.keyring.position) this.keyring = { position, byHash: indexBy(keys, ({ hash }) => hash) };
    }
    return this.keyring.byHash;
  }
}
