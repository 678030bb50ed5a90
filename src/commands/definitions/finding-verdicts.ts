// The commands by which a steward answers findings.

import { groupBy, isDefined, mapAll, unique } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import type { Micros } from '../../base/parse-time.js';
import { listed, words } from '../../base/text.js';
import { now } from '../../base/time.js';
import { type Finding, type FindingStatus, isAmong, isUnresolved, REVIEW_KINDS } from '../../model/findings/finding.js';
import type { MutationFindingAcceptArgs } from '../../model/generated.js';
import type { Target } from '../../model/graph/target.js';
import { DAY } from '../../model/policy/durations.js';
import { personalTagOf } from '../../model/policy/vocabulary.js';
import { policyAt } from '../../query/policy/versions.js';
import type { Reader } from '../../query/reader/reader.js';
import { findingNumbered } from '../../rules/findings/read.js';
import { FindingWriter } from '../../rules/findings/write.js';
import { checkList, filledText } from '../checks.js';
import type { MutationDefinition } from '../definition.js';
import type { Declaring } from './declare.js';

interface Verdict {
  findings: number[];
  assets: Target[];
  /** The end of a waiver. */
  until?: Micros;
}

type Status = Exclude<FindingStatus, 'OPEN' | 'RESOLVED'>;
type Input = MutationFindingAcceptArgs & { until?: Micros };

const isAnswerToReview = (status: Status): boolean => status === 'ACCEPTED' || status === 'REJECTED';

function checkWaiver(reason: string | null | undefined, until: Micros): void {
  filledText(reason ?? '', ['reason']);
  if (until <= now() || until > now() + LIMITS.waiverDays * DAY) {
    throw Refusal.of('INVALID', ['until'], `A waiver ends in the future, and within ${LIMITS.waiverDays} days.`);
  }
}

async function decidable(reader: Reader, status: Status, number: number, field: string[]): Promise<Finding> {
  const finding = await findingNumbered(reader, number);
  if (!finding) throw Refusal.of('NOT_FOUND', field, `There is no finding ${number}.`);
  if (!isUnresolved(finding)) {
    throw Refusal.of('INVALID', field, `Finding ${number} is ${words(finding.status)} already.`);
  }
  if (isAnswerToReview(status) && !isAmong(REVIEW_KINDS, finding)) {
    throw Refusal.of(
      'INVALID',
      field,
      `Finding ${number} is no review. It closes when its cause is gone; until then it can be waived.`,
    );
  }
  return finding;
}

async function findingsNumbered(reader: Reader, numbers: readonly number[]): Promise<Finding[]> {
  return (await mapAll(unique(numbers), (number) => findingNumbered(reader, number))).filter(isDefined);
}

/** Accepting that two names are one dataset merges them, and rejecting it unlinks them. */
function linkVerdicts(
  findings: readonly Finding[],
  isAccepted: boolean,
): { command: 'datasetsMerge' | 'datasetsUnlink'; assets: [Target, Target] }[] {
  const reviews = findings.flatMap(({ number, subject, target, other }) =>
    other ? [{ number, subject, target, other }] : [],
  );
  const [first, second] =
    [...groupBy(reviews, ({ subject }) => subject).values()].find(({ length }) => length > 1) ?? [];
  if (isAccepted && first && second) {
    const both = `${first.other.name} and ${second.other.name}`;
    throw Refusal.of(
      'INVALID',
      ['findings'],
      `Accepting findings ${first.number} and ${second.number} would make ${both} one dataset. Accept one.`,
    );
  }
  return reviews.map(({ target, other }) => ({
    command: isAccepted ? 'datasetsMerge' : 'datasetsUnlink',
    assets: [target, { kind: 'dataset', ...other }],
  }));
}

function deciding(status: Status): MutationDefinition<Input, Verdict, { findings: Finding[] }> {
  return {
    roles: ['STEWARD', 'APPROVER'],
    async prepare(reader, { findings: given, reason, until }) {
      if (until !== undefined) checkWaiver(reason, until);
      const numbers = unique(checkList(given, LIMITS.assetsPerCommand, ['findings']));
      const findings = await mapAll(numbers, (number) =>
        decidable(reader, status, number, ['findings', String(given.indexOf(number))]),
      );
      return { findings: numbers, assets: findings.map(({ target }) => target), until };
    },
    async implies(reader, verdict) {
      const findings = isAnswerToReview(status) ? await findingsNumbered(reader, verdict.findings) : [];
      const links = linkVerdicts(findings, status === 'ACCEPTED');
      const personal = findings.filter(({ kind }) => status === 'ACCEPTED' && kind === 'PERSONAL_DATA');
      if (personal.length === 0) return links;
      const tagging: Declaring = {
        assets: personal.map(({ target }) => target),
        names: [personalTagOf(await policyAt(reader))],
      };
      // The tag comes first, since a proof looks for a declaration in the first command of its instant.
      return [{ command: 'tagsAdd', ...tagging }, ...links];
    },
    apply: ({ findings, until }, { step, at, cause }) =>
      new FindingWriter(step, at, cause).decide(findings, status, until),
    audit: ({ findings }) => ({ line: listed(findings.map(String)), findings: { opened: [], changed: findings } }),
    result: async ({ findings }, reader) => ({ findings: await findingsNumbered(reader, findings) }),
  };
}

export const findingAcknowledge = deciding('ACKNOWLEDGED');
export const findingWaive = deciding('WAIVED');
export const findingAccept = deciding('ACCEPTED');
export const findingReject = deciding('REJECTED');
