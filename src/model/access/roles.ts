import type { Micros } from '../../base/time.js';

export const ROLES = ['READER', 'PRODUCER', 'STEWARD', 'APPROVER', 'AUDITOR', 'ADMIN'] as const;
export type Role = (typeof ROLES)[number];

export interface Rights {
  roles: Role[];
  /** The namespaces that may be written, or all if absent. A final `*` matches any ending. */
  namespaces?: string[];
  expiresAt?: Micros;
}

/** Whoever sent a request, going by its credential. */
export interface Caller extends Rights {
  actor: string;
  credential: 'NONE' | 'API_KEY' | 'ADMIN_KEY' | 'OIDC';
  /** Identifies the mutation that is being answered, if its sender gave an `Idempotency-Key`. */
  requestKey?: string;
}

/** A new API key, as the journal holds it. */
export interface KeyGrant extends Rights {
  name: string;
  /** The SHA-256 of the secret, which is random and so needs no salt. */
  hash: string;
}
