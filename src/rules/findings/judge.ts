// Gives what is newly wrong its evidence and its numbers.

import type { Step } from '../../apply/graph/step.js';
import type { Touched } from '../../apply/graph/touched.js';
import { by, mapInLots } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import { blankRegister, type Finding, REGISTER_KEY, type Sighting } from '../../model/findings/finding.js';
import { targetOf } from '../../query/lineage/path.js';
import { filedAs, type Hearing, identityOf, rulingsOn } from './rulings.js';
import type { Violation } from './violation.js';

/** The evidence for each is a walk, which holds all that it has passed. */
const SIGHTINGS_AT_ONCE = 500;

/** How the findings must change. */
export interface Judgement {
  opened: Sighting[];
  revised: Sighting[];
  resolved: number[];
  /** Their waivers have run out. */
  expired: number[];
}

/** Hears of what opens or changes findings before its evidence is sought, and may refuse it. */
export type Admit = (violations: readonly Violation[]) => void;

const IN_ORDER = by<Sighting>(
  ({ target }) => target.name,
  ({ target }) => target.column ?? '',
  identityOf,
);

export async function sightingOf(
  { asset, evidence, causedAt, ...said }: Violation,
  now: Micros,
  earlier?: Finding,
): Promise<Sighting> {
  const shown = await evidence?.();
  return {
    ...said,
    number: earlier?.number ?? 0,
    target: filedAs(asset),
    path: shown?.path ?? [targetOf(asset)],
    causedAt: earlier?.causedAt ?? Math.min(shown?.causedAt ?? causedAt ?? now, now),
  };
}

/** Changes nothing. What it returns is journalled, so that a replay need not judge again. */
export async function judge(step: Step, touched: Touched, hearing: Hearing, admit?: Admit): Promise<Judgement> {
  const { opened, revised, resolved, expired }: Judgement = { opened: [], revised: [], resolved: [], expired: [] };
  for await (const rulings of rulingsOn(step, touched, hearing)) {
    const [fresh, changed] = [rulings.flatMap((one) => one.fresh), rulings.flatMap((one) => one.changed)];
    admit?.([...fresh, ...changed.map(([violation]) => violation)]);
    const { newest } = await step.records.open(REGISTER_KEY, blankRegister);
    const sightings = await mapInLots(fresh, SIGHTINGS_AT_ONCE, (violation) => sightingOf(violation, hearing.now));
    for (const sighting of sightings.sort(IN_ORDER)) opened.push({ ...sighting, number: newest + opened.length + 1 });
    const revisions = await mapInLots(changed, SIGHTINGS_AT_ONCE, ([is, was]) => sightingOf(is, hearing.now, was));
    for (const sighting of revisions) revised.push(sighting);
    for (const number of rulings.flatMap((one) => one.resolved)) resolved.push(number);
    for (const number of rulings.flatMap((one) => one.expired)) expired.push(number);
  }
  return { opened, revised, resolved, expired };
}
