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
  /** A policy defined the tag. Only a policy can set the fields below. */
  byPolicy?: true;
  copiesOnly?: true;
  /** On old rows the tag is certain if true and absent if false. By default it is as certain as the rows are. */
  retained?: boolean;
  /** The tag that this one becomes past a mask. That tag has this one in its `maskedFrom`. */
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
