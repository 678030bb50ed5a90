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

/** The namespace that filters compare, which for a dataset is the same for all spellings. */
export function filedNamespace(kind: SubjectKind, namespace: string): string {
  return kind === 'dataset' ? addressOf(namespace) : namespace;
}

/** The start of the `sort` property of all assets of a kind, in a namespace, whose names have a prefix. */
export function sortPrefix(kind: SubjectKind, namespace?: string, name: string = ''): string {
  const initial = kind.charAt(0);
  if (namespace === undefined) return initial;
  return `${initial}${namespace.slice(0, SORTED_NAMESPACE)}\0${name.slice(0, SORTED_NAME)}`.toWellFormed();
}
