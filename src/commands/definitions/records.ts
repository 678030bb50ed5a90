// These commands only record what a feature has done outside the graph. Each feature has the checks of its own.

import { count } from '../../base/text.js';
import type { KeyGrant } from '../../model/access/roles.js';
import type { Target } from '../../model/graph/target.js';
import type { NamingRules } from '../../model/identity/naming.js';
import type { Definition } from '../definition.js';

/** The settings that the graph depends on. An absent one stays as it is. */
export interface GraphSettings {
  naming?: NamingRules;
  ignoreSql?: boolean;
}

/** A fact's position, and the SHA-256 of its payload after an erasure. */
export type Erased = [position: number, digest: string];

function byAdmin<Payload>(line: (payload: Payload) => string): Definition<Payload> {
  return { roles: [], apply: null, audit: (payload) => ({ line: line(payload) }) };
}

export const graphRebuild = byAdmin<GraphSettings & { upgradesTo?: number }>(({ upgradesTo, naming, ignoreSql }) => {
  if (upgradesTo) return `to upgrade the store to format ${upgradesTo}`;
  const sql = ignoreSql !== undefined && `${ignoreSql ? 'without' : 'with'} lineage from SQL`;
  return [naming && 'with new naming rules', sql].filter(Boolean).join(', ');
});

export const keyCreate = byAdmin<KeyGrant>(({ name }) => name);
export const keyRevoke = byAdmin<{ name: string }>(({ name }) => name);
export const journalKeyRotate = byAdmin<{ from: string; to: string }>(() => '');

export const webhookCreate = byAdmin<{ name: string; host: string }>(({ name }) => name);
export const webhookDelete = byAdmin<{ name: string }>(({ name }) => name);
export const webhookReplay = byAdmin<{ name: string }>(({ name }) => name);

export const textErase = byAdmin<{ facts: Erased[] }>(({ facts }) => `from ${count(facts.length, 'fact')}`);
export const runsPrune = byAdmin<{ facts: Erased[]; upTo: number }>(
  ({ facts }) => `from ${count(facts.length, 'fact')}`,
);
export const journalRepair = byAdmin<{ facts: Erased[]; restored: number[] }>(
  ({ facts, restored }) =>
    `restored ${count(restored.length, 'fact')}, and accepted ${facts.length} as they were found`,
);

export const proofExport: Definition<{ assets: Target[]; subject: string; digest: string }> = {
  roles: ['AUDITOR'],
  apply: null,
  audit: ({ subject }) => ({ line: subject }),
};
