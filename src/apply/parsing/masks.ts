// Handles the policy's masking functions. Today's list holds for all runs, as it says what a function always did.
import { difference, flatMapAll, unique } from '../../base/collections.js';
import { shortDigest } from '../../base/digest.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Policy } from '../../model/policy/format.js';
import { allSelectorTargets } from '../../query/policy/selector-targets.js';
import { policyAt } from '../../query/policy/versions.js';
import type { Step } from '../graph/step.js';
import { ALL_TIME, type RunRange, reparseRuns } from './reparse.js';

const WORD_DIGEST_LENGTH = 6;
const CALLED_WORD = /(?<![\p{L}\p{N}_$])([\p{L}\p{N}_$]+)["`\]]?\s{0,200}\(/gu;

/** The functions that the texts may call, erring towards too many. As digests, they need no erasing. */
export function calledWords(texts: readonly string[]): string[] {
  const words = texts.flatMap((text) => [...text.matchAll(CALLED_WORD)].map(([, word = '']) => word.toLowerCase()));
  return unique(words).map((word) => shortDigest(word).slice(0, WORD_DIGEST_LENGTH));
}

function isCalled(mask: string, words: readonly string[]): boolean {
  return calledWords([`${mask}(`]).some((word) => words.includes(word));
}

/** The masking functions that the SQL may call. A change to the others then leaves its parse request as it was. */
export async function masksAmong(step: Step, words: readonly string[]): Promise<string[] | undefined> {
  const { maskingFunctions = [] } = await policyAt(step);
  const masks = unique(maskingFunctions.filter((mask) => isCalled(mask, words))).sort();
  return masks.length > 0 ? masks : undefined;
}

/** Parses again the runs of each job that has called a function which only one of two policies lists. */
export async function changeMasks(step: Step, before: Policy, after: Policy, cause: Cause): Promise<void> {
  const [was, is] = [before.maskingFunctions ?? [], after.maskingFunctions ?? []];
  const changed = [...difference(was, is), ...difference(is, was)];
  if (changed.length === 0) return;
  const jobs = (await allSelectorTargets(step.cypher)).filter(({ kind }) => kind === 'job');
  const ranges = await flatMapAll(jobs, async ({ key: job }): Promise<RunRange[]> => {
    const { called = [] } = await step.job(job);
    return changed.some((mask) => isCalled(mask, called)) ? [{ ...ALL_TIME, job, cause }] : [];
  });
  await reparseRuns(step, ranges);
}
