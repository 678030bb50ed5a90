// Reviews of what may be personal data. They open on news, and stand until the column is tagged, blocked or gone.

import type { Detection } from '../../apply/graph/touched.js';
import { mapAll } from '../../base/collections.js';
import { listed } from '../../base/text.js';
import { PRESENT } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { signOf } from '../../model/findings/personal.js';
import { type ColumnState, columnPartOf } from '../../model/graph/state.js';
import { namesOf, standing } from '../../model/labels/labels.js';
import { isPersonal, personalTagOf } from '../../model/policy/vocabulary.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { edgesOn } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import { type Asset, type Column, isA } from '../../query/reader/reader.js';
import { BUILT_IN } from '../policy/validate.js';
import type { Bench, Violation } from './violation.js';

export function isUnclassified({ policy }: Bench, asset: Asset): boolean {
  const isTagged = namesOf(asset.presentLabels, 'tag').some((tag) => isPersonal(policy, tag));
  const isBlocked = standing(asset.state, 'block', PRESENT).some(({ name }) => isPersonal(policy, name));
  return isLiveThen(asset) && !isTagged && !isBlocked;
}

/** The review belongs where the values begin, since a tag there reaches the copies. */
async function isCopyOfSuspect({ reader }: Bench, { key, moment }: Column): Promise<boolean> {
  const edges = await edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS'], moment })(key);
  const feeding = edges.filter(({ from, carries }) => from !== key && carries !== CARRIES.indirect);
  const sources = await mapAll(feeding, ({ from }) => reader.get<ColumnState>(from, moment));
  return sources.some((source) => signOf(source.state) && isLiveThen(source) && isConfirmed(source));
}

export function isConfirmed({ holder }: Asset): boolean {
  return holder.kind === 'job' || holder.confirmedAt <= PRESENT;
}

function reviewOf(bench: Bench, rule: string, asset: Asset, reason: string): Violation {
  const message = `${dottedName(asset)} may be ${personalTagOf(bench.policy)}. ${reason}.`;
  return { rule, kind: 'PERSONAL_DATA', about: columnPartOf(asset.key), severity: 'WARNING', asset, message };
}

export async function suspicion(bench: Bench, asset: Asset): Promise<Violation[]> {
  if (!isA('column', asset) || bench.policy.reviews?.personalData === false) return [];
  const sign = signOf(asset.state);
  if (!sign || !isUnclassified(bench, asset) || (await isCopyOfSuspect(bench, asset))) return [];
  return [{ ...reviewOf(bench, BUILT_IN.personalData, asset, sign), causedAt: asset.state.since }];
}

export function detected(bench: Bench, asset: Asset, { scanner, categories }: Detection): Violation[] {
  return isUnclassified(bench, asset)
    ? [reviewOf(bench, BUILT_IN.scanner, asset, `${scanner} found ${listed(categories)}`)]
    : [];
}
