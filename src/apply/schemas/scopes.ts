// A scope is what a complete snapshot covers. Each source and prefix has a timeline of the names that it listed.
import { keyOf } from '../../base/digest.js';
import { type Storage, Timeline } from '../../store/documents/timeline.js';

export interface Scope {
  source: string;
  prefix: string;
}

function scopesKey(namespace: string): string {
  return keyOf('scopes', namespace);
}

export async function scopesIn({ records }: Storage, namespace: string): Promise<Scope[]> {
  return (await records.get<Scope[]>(scopesKey(namespace))) ?? [];
}

export function scopeTimeline(storage: Storage, namespace: string, { source, prefix }: Scope): Promise<Timeline> {
  return Timeline.open(storage, source, keyOf('scope', namespace, prefix));
}

export async function addScope(storage: Storage, namespace: string, scope: Scope): Promise<void> {
  const scopes = await scopesIn(storage, namespace);
  if (scopes.some(({ source, prefix }) => source === scope.source && prefix === scope.prefix)) return;
  storage.records.put(scopesKey(namespace), [...scopes, scope]);
}
