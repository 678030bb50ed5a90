// Labels that start at an asset although nobody declared them there: masked forms, and possible tags.

import { CARRIES, retained } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { anyColumnKey, isColumnKey } from '../../model/graph/state.js';
import { asPossible, type Label, labelOf, sortOf } from '../../model/labels/labels.js';
import { carriesMatching, type PropagationRules } from '../../query/labels/definitions.js';
import { runRows } from '../../store/neo4j/database.js';
import { mirrored, statement } from '../../store/neo4j/statements.js';
import { DirtyKeys, type Frontier } from './dirty-set.js';
import type { AssetChanges } from './label-diff.js';
import type { Propagator } from './propagator.js';
import type { RolledUp } from './roll-up.js';

const SEED_FORMS = statement<{ key: string; near: string }>('apply/propagation/seed-forms');
export const SEED_POSSIBLE = statement<{ key: string; near: string }>('apply/propagation/seed-possible');

function markColumns(
  marks: DirtyKeys,
  dataset: string,
  flips: AssetChanges | undefined,
  counts: (label: Label) => boolean,
): void {
  for (const { flip, parts } of flips?.columns ?? []) {
    if (counts(flip.label)) for (const part of parts) marks.mark(dataset + part, flip.cause);
  }
}

/** The masked form of a tag is merely possible if the tag is, or if the masking edge is a MAY_FEED. */
function formRows(rules: PropagationRules): object[] {
  return rules.forms.flatMap(([tag, form]) => {
    const crosses = carriesMatching(rules.maskingOf(form));
    return [
      { from: tag, to: form, crosses, types: ['FEEDS', 'RETAINS'] },
      { from: tag, to: asPossible(form), crosses, types: ['MAY_FEED'] },
      { from: asPossible(tag), to: asPossible(form), crosses, types: ['FEEDS', 'RETAINS', 'MAY_FEED'] },
    ];
  });
}

/** Finds where masked forms of tags start. Call it after the tags that they come from have been propagated. */
export async function seedForms({ cypher, rules, labelDiff }: Propagator, { downstream }: Frontier): Promise<void> {
  const near = new DirtyKeys(downstream);
  const masked = new Set(rules.forms.flatMap(([tag]) => [tag, asPossible(tag)]));
  for (const [key, flips] of labelDiff.byAsset) markColumns(near, key, flips, (label) => masked.has(label));
  const parameters = {
    forms: formRows(rules),
    crosses: carriesMatching(CARRIES.pseudonym | retained(CARRIES.pseudonym)),
  };
  for (const row of await runRows(cypher, SEED_FORMS, [...near.keys()].filter(isColumnKey), parameters)) {
    downstream.mark(row.key, near.get(row.near) as Cause);
  }
}

/** The doubts that each tag crosses on its way in one direction, as parameters of `seed-possible`. */
function routesOf(rules: PropagationRules, isUpstream: boolean): Record<string, unknown> {
  const crossedBy = (name: string): number[] => {
    const tag = labelOf('tag', name);
    return rules.routeOf(tag).upstream === isUpstream ? carriesMatching(rules.doubtsCrossedBy(tag)) : [];
  };
  return {
    isUpstream,
    upstream: rules.tagsThatFlow('UPSTREAM').map((name) => labelOf('possible', name)),
    crosses: Object.fromEntries([...rules.tags.keys()].map((name) => [labelOf('tag', name), crossedBy(name)])),
    // No tag has an empty name, so this is the route of one without a definition.
    usual: crossedBy(''),
  };
}

/** Finds where possible tags start. Call it after the certain tags have been propagated and rolled up. */
export async function seedPossibleTags(
  { cypher, rules, labelDiff }: Propagator,
  frontier: Frontier,
  datasets: readonly RolledUp[],
): Promise<void> {
  for (const isUpstream of rules.anyFlowsUpstream ? [false, true] : [false]) {
    const marks = isUpstream ? frontier.upstream : frontier.downstream;
    const near = new DirtyKeys(marks);
    const counts = (label: Label): boolean => sortOf(label) === 'tag' && rules.routeOf(label).upstream === isUpstream;
    for (const { key, mayFeed, tagMoved } of datasets) {
      if (!mayFeed && !isUpstream) continue;
      markColumns(near, key, labelDiff.byAsset.get(key), counts);
      if (tagMoved) near.mark(isUpstream ? key : anyColumnKey(key), tagMoved);
    }
    const seed = isUpstream ? mirrored(SEED_POSSIBLE) : SEED_POSSIBLE;
    for (const row of await runRows(cypher, seed, [...near.keys()], routesOf(rules, isUpstream))) {
      marks.mark(row.key, near.get(row.near) as Cause);
    }
  }
}
