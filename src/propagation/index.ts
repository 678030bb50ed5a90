import { unique } from '../common/collections.js';
import { PRESENT } from '../common/time.js';
import { CARRIES } from '../facts/reports.js';
import { isColumnKey } from '../graph/state.js';
import { because, type Cause, type Step } from '../graph/step.js';
import { carriagesOf, Rules } from '../labels/definitions.js';
import { isPossible, type Label, labelOf } from '../labels/labels.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { mirrored, statement } from '../neo4j/statements.js';
import { Ledger } from './ledger.js';
import { rollUp } from './roll-up.js';
import { Settler } from './settle.js';
import { Marks, type Unsettled } from './unsettled.js';

const CLEAR = statement<{ label: Label; keys: string[] }>('propagation/clear');
const HOLDERS = statement<{ key: string }>('propagation/holders');
const BLIND_NEIGHBOURS = statement<{ key: string; neighbour: string }>('propagation/blind-neighbours');
const SEED_FORMS = statement<{ key: string; near: string }>('propagation/seed-forms');
const SEED_POSSIBLE = statement('propagation/seed-possible');

/** Takes a tag whose rule changed from everywhere, so that it spreads afresh. Returns the datasets that held it. */
async function clear(cypher: Cypher, ledger: Ledger, unsettled: Unsettled, tag: string, cause: Cause): Promise<Marks> {
  const holders = new Marks();
  for (const { label, keys } of await cypher.run(CLEAR, {
    tag: labelOf('tag', tag),
    possible: labelOf('possible', tag),
  })) {
    ledger.record(keys, { label, added: false, cause });
    for (const key of keys) (isColumnKey(key) ? unsettled.columns : unsettled.datasets).asset(key, cause);
  }
  for (const { key } of await cypher.run(HOLDERS, { tag: labelOf('tag', tag) })) holders.mark(key, cause);
  return holders;
}

/** Works out again where masked forms start, once the tags that they come from are settled. */
async function seedForms(cypher: Cypher, { forms }: Rules, ledger: Ledger, { columns }: Unsettled): Promise<void> {
  const near = new Marks(columns.downstream);
  const tags = new Set(forms.map(([tag]) => tag));
  for (const [holder, flips] of ledger.flips) {
    for (const { flip, parts } of flips.columns) {
      if (tags.has(flip.label)) for (const part of parts) near.mark(holder + part, flip.cause);
    }
  }
  const parameters = { forms, crosses: carriagesOf(CARRIES.pseudonym) };
  for (const row of await runRows(cypher, SEED_FORMS, [...near.keys()].filter(isColumnKey), parameters)) {
    columns.downstream.mark(row.key, near.get(row.near) as Cause);
  }
}

/** Works out again which possible tags start at each dataset that a change of edges or held tags bears on. */
async function seedPossibleTags(cypher: Cypher, rules: Rules, { datasets }: Unsettled, holders: Marks): Promise<void> {
  const upstream = rules.tagsThatFlow('UPSTREAM').map((tag) => labelOf('tag', tag));
  const notDownstream = [...rules.tags.values()]
    .filter(({ flow, copiesOnly }) => flow !== 'DOWNSTREAM' || copiesOnly)
    .map(({ name }) => labelOf('tag', name));
  for (const neighbours of upstream.length > 0 ? [BLIND_NEIGHBOURS, mirrored(BLIND_NEIGHBOURS)] : [BLIND_NEIGHBOURS]) {
    for (const { key, neighbour } of await runRows(cypher, neighbours, [...holders.keys()])) {
      datasets.asset(neighbour, holders.get(key) as Cause);
    }
  }
  const keys = unique([...datasets.downstream.keys(), ...(upstream.length > 0 ? datasets.upstream.keys() : [])]);
  await runRows(cypher, SEED_POSSIBLE, keys, { upstream, notDownstream });
}

/** Updates tags, owners and possible tags after a step's edges and declarations are written. */
export async function propagate(step: Step, unsettled: Unsettled): Promise<Ledger> {
  const { cypher } = step;
  const ledger = new Ledger(step.cache.tallied);
  const rules = await Rules.at(step.records, PRESENT);
  const settler = new Settler(cypher, rules, ledger, unsettled.redeclared);
  const redefined: Marks[] = [];
  for (const [tag, cause] of step.redefinedTags) {
    redefined.push(await clear(cypher, ledger, unsettled, tag, because(cause, 'RULE_CHANGED')));
  }

  const forms = new Set(rules.forms.map(([, form]) => form));
  await settler.settle(unsettled.columns, (label) => !forms.has(label));
  if (forms.size > 0) {
    await seedForms(cypher, rules, ledger, unsettled);
    await settler.settle(unsettled.columns, (label) => forms.has(label));
  }
  const holders = new Marks();
  const { anyFlowsUpstream } = rules;
  for (const { key, cause, isOutlet } of await rollUp(cypher, ledger, unsettled)) {
    if (isOutlet || anyFlowsUpstream) holders.mark(key, cause);
  }
  for (const [key, cause] of redefined.flatMap((marks) => [...marks])) holders.mark(key, cause);
  await seedPossibleTags(cypher, rules, unsettled, holders);
  await settler.settle(unsettled.datasets, isPossible);
  for (const key of ledger.flips.keys()) step.cache.unlabelled.forget(key);
  return ledger;
}
