import { keyOf } from '../../base/digest.js';
import { type Micros, PRESENT } from '../../base/time.js';
import type { Policy } from '../../model/policy/format.js';
import type { Storage } from '../../store/documents/timeline.js';

export interface PolicyVersion {
  /** Counted from 1. */
  number: number;
  /** The digest of its Policy. */
  content: string;
  at: Micros;
  fact: number;
  actor: string;
  reason?: string;
  commit?: string;
  author?: string;
}

export const VERSIONS_KEY = keyOf('policies');
const NO_POLICY: Policy = {};

/** All versions of the policy, oldest first. */
export function policyVersions({ records }: Storage): Promise<PolicyVersion[]> {
  return records.open<PolicyVersion[]>(VERSIONS_KEY, () => []);
}

export async function policyOf({ contents }: Storage, version: PolicyVersion | undefined): Promise<Policy> {
  return version ? contents.get<Policy>(version.content) : NO_POLICY;
}

export async function policyAt(storage: Storage, at: Micros = PRESENT): Promise<Policy> {
  const version = (await policyVersions(storage)).findLast((one) => one.at <= at);
  return policyOf(storage, version);
}
