// From what a steward says of findings, or a scanner of assets, to commands.

import { groupBy, mapAll, unique } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { words } from '../../base/text.js';
import { type Micros, now } from '../../base/time.js';
import { allKnown, checkList, filledText } from '../../commands/checks.js';
import type { Command } from '../../commands/command.js';
import { type Finding, isAmong, isStanding, REVIEW_KINDS } from '../../model/findings/finding.js';
import { DAY } from '../../model/policy/durations.js';
import { personalTagOf } from '../../model/policy/vocabulary.js';
import { policyAt } from '../../query/policy/versions.js';
import type { AssetRef } from '../../query/reader/find.js';
import type { Reader } from '../../query/reader/reader.js';
import type { VERDICTS } from './file.js';
import { findingNumbered } from './read.js';
import { linkVerdicts } from './same-dataset.js';

type Verdict = keyof typeof VERDICTS;

function checkWaiver(reason: string | null | undefined, until: Micros): void {
  filledText(reason ?? '', ['reason']);
  if (until <= now() || until > now() + LIMITS.waiverDays * DAY) {
    throw Refusal.of('INVALID', ['until'], `A waiver ends in the future, and within ${LIMITS.waiverDays} days.`);
  }
}

async function decidable(reader: Reader, command: Verdict, number: number, field: string[]): Promise<Finding> {
  const finding = await findingNumbered(reader, number);
  if (!finding) throw Refusal.of('NOT_FOUND', field, `There is no finding ${number}.`);
  if (!isStanding(finding)) {
    throw Refusal.of('INVALID', field, `Finding ${number} is ${words(finding.status)} already.`);
  }
  if ((command === 'findingAccept' || command === 'findingReject') && !isAmong(REVIEW_KINDS, finding)) {
    throw Refusal.of(
      'INVALID',
      field,
      `Finding ${number} is no review. It closes when its cause is gone; until then it can be waived.`,
    );
  }
  return finding;
}

/** Accepting that a column is personal also tags it. A verdict on two names also merges or unlinks them. */
export async function prepareVerdict(
  reader: Reader,
  command: Verdict,
  { findings: given, reason, until }: { findings: readonly number[]; reason?: string | null; until?: Micros },
): Promise<Command[]> {
  if (until !== undefined) checkWaiver(reason, until);
  const numbers = unique(checkList(given, LIMITS.assetsPerCommand, ['findings']));
  const findings = await mapAll(numbers, (number) =>
    decidable(reader, command, number, ['findings', String(given.indexOf(number))]),
  );
  const verdict: Command = { command, findings: numbers, assets: findings.map(({ target }) => target), until };
  const personal = findings.filter(({ kind }) => command === 'findingAccept' && kind === 'PERSONAL_DATA');
  const isDecided = command === 'findingAccept' || command === 'findingReject';
  const links = isDecided ? linkVerdicts(findings, command === 'findingAccept') : [];
  if (personal.length === 0) return [...links, verdict];
  const names = [personalTagOf(await policyAt(reader))];
  // First, since a proof looks for a declaration in the first command of its instant.
  return [{ command: 'tagsAdd', assets: personal.map(({ target }) => target), names }, ...links, verdict];
}

export async function prepareDetections(
  reader: Reader,
  scanner: string,
  results: readonly { asset: AssetRef; category: string }[],
): Promise<Command> {
  const found = await allKnown(
    reader,
    results.map(({ asset }) => asset),
  );
  const job = found.find(({ target }) => target.kind === 'job');
  if (job) throw Refusal.of('INVALID', job.field, `${job.target.name} is a job, which holds no data.`);
  const byAsset = [...groupBy(found, ({ asset }) => asset.key).values()];
  const categoryAt = ([, index = '']: string[]): string =>
    filledText(results[Number(index)]?.category ?? '', ['results', index, 'category'], LIMITS.labelLength);
  return {
    command: 'scanResultsRecord',
    scanner: filledText(scanner, ['scanner'], LIMITS.labelLength),
    assets: byAsset.map(([{ target }]) => target),
    categories: byAsset.map((alike) => unique(alike.map(({ field }) => categoryAt(field))).sort()),
  };
}
