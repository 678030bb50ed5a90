import { by, getOrAdd, isDefined, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { type Causes, causeOf, isEdgeConcern, type Step } from '../graph/step.js';
import type { StoredView, Views } from '../graph/views.js';
import { type Group, groupOf, preferredName, shownName } from '../identity/links.js';
import { joinNewNames } from '../identity/related-names.js';
import { deriveDataset } from './dataset.js';

/** One dataset, before and after a step. */
export interface Revision {
  key: string;
  group: Group;
  before: StoredView | undefined;
  after: StoredView;
  /** The datasets that its names belonged to before the step. There are several after a merge. */
  predecessors: StoredView[];
  causes: Causes;
}

type Pending = Pick<Revision, 'group' | 'causes'> & { predecessors: string[] };

/** True if the dataset has gained or lost a name, or has a new key. */
export function isRegrouped({ after, predecessors }: Revision): boolean {
  const namesOf = ({ dataset }: StoredView): string => keysOf(dataset.names).join();
  return predecessors.some((predecessor) => namesOf(predecessor) !== namesOf(after));
}

class Reviser {
  readonly revisions = new Map<string, Revision>();
  /** The datasets met so far, under the key of each of their names. */
  private readonly groups = new Map<string, Pending>();

  constructor(
    private readonly step: Step,
    private readonly views: Views,
  ) {}

  /** Derives the datasets of these names. Returns the names that they were renamed to, which must be derived next. */
  async round(stale: Map<string, Causes>): Promise<Map<string, Causes>> {
    const subjects = await mapAll(stale.keys(), (key) => this.step.dataset(key));
    await this.step.records.preload(subjects.flatMap(({ links }) => links.map(({ other }) => other)));
    const toDerive = new Set<Pending>();
    for (const [name, causes] of stale) {
      const pending = this.groups.get(name) ?? (await this.regroup(name));
      for (const [concern, cause] of causes) getOrAdd(pending.causes, concern, () => cause);
      toDerive.add(pending);
    }
    const next = new Map<string, Causes>();
    await mapAll(toDerive, async (pending) => {
      const cause = causeOf(pending.causes, 'schema');
      for (const name of await this.derive(pending)) next.set(name, new Map([['identity', cause]]));
    });
    return next;
  }

  private async regroup(name: string): Promise<Pending> {
    const group = await groupOf(this.step, name);
    const [{ key }] = group;
    const predecessors = unique(group.map(({ dataset }) => dataset).filter(isDefined));
    if (group[0].dataset === undefined) this.views.markAbsent(key);
    const pending = { group, predecessors, causes: new Map() };
    const [shown, best] = [shownName(group), preferredName(group).subject];
    for (const subject of group) {
      const preferred = (subject === best) === (subject === shown) ? undefined : subject === best;
      this.step.update(subject, { dataset: key, shown: subject === shown, preferred });
      this.groups.set(subject.key, pending);
    }
    return pending;
  }

  private async derive({ group, causes, predecessors }: Pending): Promise<string[]> {
    const { step, views } = this;
    const [{ key }] = group;
    const [{ dataset, columns, drift, watches, familiar, agreed, successors }, previous, before, ...formerViews] =
      await Promise.all([
        deriveDataset(step, views, group),
        views.current(key),
        views.stored(key),
        ...predecessors.map((former) => views.stored(former)),
      ]);
    for (const subject of group) step.update(subject, { watches, familiar, agreed });
    const after = { dataset, columns, drift: drift.toSorted(by(({ at }) => at)) };
    views.set(after);
    this.revisions.set(key, { key, group, before, after, predecessors: formerViews.filter(isDefined), causes });
    return successors.length > 0 && JSON.stringify(previous) !== JSON.stringify(after) ? successors : [];
  }
}

/** Lineage changes a dataset itself only where it can make a steward's ruling on a tag lapse. */
async function changesOnlyEdges(step: Step, name: string, causes: Causes): Promise<boolean> {
  if (![...causes.keys()].every(isEdgeConcern)) return false;
  return (await groupOf(step, name)).every(({ declarations }) => declarations.every(({ kind }) => kind !== 'ruleOut'));
}

/** Derives again each dataset that a fact of this step bears on. */
export async function reviseDatasets(step: Step, views: Views): Promise<Revision[]> {
  await joinNewNames(step);
  const reviser = new Reviser(step, views);
  let stale = new Map(step.stale.dataset);
  await mapAll(step.stale.dataset, async ([name, causes]) => {
    if (await changesOnlyEdges(step, name, causes)) stale.delete(name);
  });
  while (stale.size > 0) stale = await reviser.round(stale);
  return [...reviser.revisions.values()];
}
