// The texts that assets are sorted and filtered by.

import { byFields } from '../../base/fields.js';
import type { Name } from '../facts/reports.js';
import type { SubjectKind } from '../identity/naming.js';
import { addressOf } from '../identity/platforms.js';

export const BY_NAME = byFields<Name>('namespace', 'name');

export function fullName({ namespace, name }: Name): string {
  return `${namespace}\n${name}`;
}

/** Index keys are limited in size, so only the start of a long name counts. */
const [SORTED_NAMESPACE, SORTED_NAME] = [500, 1000];

/** What filters compare, so that any spelling of a dataset's namespace finds it, whichever it is shown under. */
export function filedNamespace(kind: SubjectKind, namespace: string): string {
  return kind === 'dataset' ? addressOf(namespace) : namespace;
}

/** What the `sort` of every asset of a kind, in a namespace and with a name that starts so, begins with. */
export function sortPrefix(kind: SubjectKind, namespace?: string, name: string = ''): string {
  const initial = kind.charAt(0);
  if (namespace === undefined) return initial;
  return `${initial}${namespace.slice(0, SORTED_NAMESPACE)}\0${name.slice(0, SORTED_NAME)}`.toWellFormed();
}
