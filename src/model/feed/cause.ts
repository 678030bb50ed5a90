import { getOrAdd } from '../../base/collections.js';
import type { ChangeCause } from '../generated.js';

/** Why an asset gained or lost a label. The schema's ChangeCause describes each. */
export type Why = ChangeCause;

/** The fact behind a change. */
export interface Cause {
  fact: number;
  actor: string;
  reason?: string;
  why?: Why;
}

const explained = new WeakMap<Cause, Map<Why, Cause>>();

/** A cause with a reason. Equal ones are the same object, since the feed stores a shared cause only once. */
export function because(cause: Cause, why: Why): Cause {
  if (cause.why === why) return cause;
  if (!explained.has(cause)) explained.set(cause, new Map());
  return getOrAdd(explained.get(cause) as Map<Why, Cause>, why, () => ({ ...cause, why }));
}
