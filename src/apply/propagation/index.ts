import { PRESENT } from '../../base/time.js';
import { because, type Cause } from '../../model/feed/cause.js';
import { anyColumnKey, isNamedColumnKey } from '../../model/graph/state.js';
import { isPossible, type Label, labelOf, PREFIX } from '../../model/labels/labels.js';
import { PropagationRules } from '../../query/labels/definitions.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Step } from '../graph/step.js';
import { DirtySet, type Frontier } from './dirty-set.js';
import { LabelDiff } from './label-diff.js';
import { type Layer, Propagator } from './propagator.js';
import { rollUp } from './roll-up.js';
import { seedForms, seedPossibleTags } from './seeds.js';

const CLEAR = statement<{ label: Label; keys: string[] }>('apply/propagation/clear');
const HOLDERS = statement<{ key: string }>('apply/propagation/holders');

/** Removes a tag from every asset when its definition changes, so that it then spreads by the new rules. */
async function clear(cypher: Cypher, labelDiff: LabelDiff, dirty: DirtySet, name: string, cause: Cause): Promise<void> {
  const tag = labelOf('tag', name);
  for (const { key } of await cypher.run(HOLDERS, { tag })) {
    for (const holder of [key, anyColumnKey(key)]) dirty.possible.asset(holder, cause);
  }
  for (const { label, keys } of await cypher.run(CLEAR, { tag, possible: labelOf('possible', name) })) {
    labelDiff.record(keys, { label, added: false, cause });
    for (const key of keys) {
      (isNamedColumnKey(key) ? dirty.columns : dirty.possible).asset(key, cause);
    }
  }
}

/** Propagates either the certain or the possible labels. Masked forms come last, as they start where tags end up. */
async function propagateLayer(propagator: Propagator, frontier: Frontier, layer: Layer): Promise<void> {
  const { rules } = propagator;
  const isOfLayer = (label: Label): boolean =>
    layer === 'possible' ? label.startsWith(PREFIX.possible) : !isPossible(label);
  await propagator.propagate(frontier, layer, (label) => isOfLayer(label) && !rules.isForm(label));
  if (rules.forms.length === 0) return;
  await seedForms(propagator, frontier);
  await propagator.propagate(frontier, layer, (label) => isOfLayer(label) && rules.isForm(label));
}

/** Updates tags, owners and possible tags after a step's edges and declarations are written. */
export async function propagate(step: Step, dirty: DirtySet): Promise<LabelDiff> {
  const { cypher, cache } = step;
  const { columns, possible, redeclared } = dirty;
  const rules = await PropagationRules.at(step.records, PRESENT);

  const labelDiff = new LabelDiff();
  for (const [tag, cause] of step.redefinedTags) {
    await clear(cypher, labelDiff, dirty, tag, because(cause, 'RULE_CHANGED'));
  }
  const certain = new Propagator(cypher, rules, labelDiff, redeclared);
  await propagateLayer(certain, columns, 'certain');
  const rolledUp = await rollUp(cypher, labelDiff, dirty);

  // Possible tags start from certain ones, on columns and on whole datasets, so they get a round of their own.
  possible.include(columns);
  await seedPossibleTags(certain, possible, rolledUp);
  const later = new LabelDiff();
  await propagateLayer(new Propagator(cypher, rules, later, redeclared), possible, 'possible');
  await rollUp(cypher, later, new DirtySet());
  labelDiff.absorb(later);

  for (const key of labelDiff.byAsset.keys()) cache.unlabelled.forget(key);
  return labelDiff;
}
