// What stewards and policies say of tags and owners themselves.

import { unique } from '../../base/collections.js';
import { tagName } from './labels.js';

export type TagFlow = 'DOWNSTREAM' | 'UPSTREAM' | 'NONE';

export interface TagDefinition {
  name: string;
  description?: string;
  flow: TagFlow;
  crossesMasking: boolean;
  crossesIndirect: boolean;
  /** A policy defined it. Only one can set the rest. */
  byPolicy?: true;
  copiesOnly?: true;
  /** Whether it stays when an edge ends: always until the rows are gone, never, or by default as surely as they do. */
  retained?: boolean;
  /** The tag that it becomes past a mask and, on that tag, those that become it. */
  maskedAs?: string;
  maskedFrom?: string[];
}

export interface OwnerDefinition {
  name: string;
  description?: string;
  contacts: { kind: string; value: string }[];
  byPolicy?: true;
}

export function defaultTag(name: string): TagDefinition {
  return { name, flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false };
}

/** The journal may hold a tag as `#pii`, which is the tag `pii`. */
export function respellTag(tag: TagDefinition): TagDefinition {
  const { name, maskedAs, maskedFrom } = tag;
  return {
    ...tag,
    name: tagName(name),
    ...(maskedAs && { maskedAs: tagName(maskedAs) }),
    ...(maskedFrom && { maskedFrom: unique(maskedFrom.map(tagName)).sort() }),
  };
}
