// The built-in reviews of personal data and of row counts. The first open when a column is new or a scanner reports
// it, and stay until it is tagged, blocked or gone.

import type { Detection } from '../../apply/graph/touched.js';
import { mapAll } from '../../base/collections.js';
import { count, listed } from '../../base/text.js';
import { PRESENT } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { signOfPersonalData } from '../../model/findings/personal.js';
import { type ColumnState, columnPartOf } from '../../model/graph/state.js';
import { declarationsAt, namesOf } from '../../model/labels/labels.js';
import { isPersonal, personalTagOf } from '../../model/policy/vocabulary.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { edgesOn, type ReadEdge } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import { type Asset, type Column, type Dataset, isA } from '../../query/reader/reader.js';
import { walk } from '../../query/reader/walk.js';
import { volumeOf } from '../../query/runs/volumes.js';
import { BUILT_IN } from '../policy/validate.js';
import type { RuleContext, Violation } from './violation.js';

export function isUnclassified({ policy }: RuleContext, asset: Asset): boolean {
  const isTagged = namesOf(asset.presentLabels, 'tag').some((tag) => isPersonal(policy, tag));
  const isBlocked = declarationsAt(asset.state, 'block', PRESENT).some(({ name }) => isPersonal(policy, name));
  return isLiveThen(asset) && !isTagged && !isBlocked;
}

/** The review belongs where the values begin, since a tag there reaches the copies. */
async function isCopyOfSuspect({ reader }: RuleContext, { key, moment }: Column): Promise<boolean> {
  const edgesInto = edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS'], moment });
  const feeding = async (into: string): Promise<ReadEdge[]> =>
    (await edgesInto(into)).filter(({ carries }) => carries !== CARRIES.indirect);
  // A column in between may have a name that says nothing.
  for await (const visits of walk([key], 'UPSTREAM', feeding)) {
    const others = visits.filter((visit) => visit.key !== key);
    const sources = await mapAll(others, (visit) => reader.get<ColumnState>(visit.key, moment));
    if (
      sources.some(
        (source) =>
          signOfPersonalData(source.state, source.container.name) && isLiveThen(source) && isConfirmed(source),
      )
    ) {
      return true;
    }
  }
  return false;
}

export function isConfirmed({ container }: Asset): boolean {
  return container.kind === 'job' || container.confirmedAt <= PRESENT;
}

function reviewOf(context: RuleContext, rule: string, asset: Asset, reason: string): Violation {
  const message = `${dottedName(asset)} may be ${personalTagOf(context.policy)}. ${reason}.`;
  return { rule, kind: 'PERSONAL_DATA', about: columnPartOf(asset.key), severity: 'WARNING', asset, message };
}

export async function personalDataReview(context: RuleContext, asset: Asset): Promise<Violation[]> {
  if (!isA('column', asset) || context.policy.reviews?.personalData === false) return [];
  const sign = signOfPersonalData(asset.state, asset.container.name);
  if (!sign || !isUnclassified(context, asset) || (await isCopyOfSuspect(context, asset))) return [];
  return [{ ...reviewOf(context, BUILT_IN.personalData, asset, sign), causedAt: asset.state.since }];
}

export function scannerReview(context: RuleContext, asset: Asset, { scanner, categories }: Detection): Violation[] {
  return isUnclassified(context, asset)
    ? [reviewOf(context, BUILT_IN.scanner, asset, `${scanner} found ${listed(categories)}`)]
    : [];
}

export async function volumeReview({ reader, policy }: RuleContext, asset: Dataset): Promise<Violation[]> {
  const volume = policy.reviews?.volume === false ? undefined : await volumeOf(reader.records, asset.state);
  if (volume?.usual === undefined) return [];
  const usual = Math.round(volume.usual).toLocaleString('en');
  const message = `${asset.state.name} got ${count(volume.rows, 'row')}, where ${usual} is usual.`;
  return [
    {
      rule: BUILT_IN.volume,
      kind: 'VOLUME',
      about: String(volume.at),
      severity: 'WARNING',
      asset,
      message,
      causedAt: volume.at,
    },
  ];
}
