import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { adjusted, recounted, storedLabels } from '../../src/apply/propagation/dataset-labels.js';
import { LabelDiff } from '../../src/apply/propagation/label-diff.js';

const [A, B] = ['a', 'b'].map((letter) => letter.repeat(22));
const KEYS = [A, B].flatMap((dataset) => ['', '.x', '.y', '.z'].map((part) => dataset + part));
const LABELS = ['o:red', 't:gdpr', 't:pii'];
const PAIRS = LABELS.flatMap((label) => KEYS.map((key) => `${label} ${key}`));
const MOVES = fc.array(fc.tuple(fc.constantFrom(...LABELS), fc.boolean(), fc.subarray(KEYS)), { maxLength: 12 });

/** Gives and takes labels as propagation does: only where that changes something. */
function play(before, moves) {
  const [has, ledger] = [new Set(before), new LabelDiff()];
  for (const [label, added, keys] of moves) {
    const changed = keys.filter((key) => has.has(`${label} ${key}`) !== added);
    for (const key of changed) has[added ? 'add' : 'delete'](`${label} ${key}`);
    ledger.record(changed, { label, added, cause: {} });
  }
  return { has, ledger };
}

test('the ledger holds the net change, and no dataset without one', () => {
  const holds = fc.property(fc.subarray(PAIRS), MOVES, (before, moves) => {
    const { has, ledger } = play(before, moves);
    const recorded = [...ledger.byAsset].flatMap(([key, { own, columns }]) =>
      [...own.map((flip) => ({ flip, parts: [''] })), ...columns].flatMap(({ flip, parts }) =>
        parts.map((part) => `${flip.added} ${flip.label} ${key}${part}`),
      ),
    );
    const changed = PAIRS.filter((pair) => has.has(pair) !== before.includes(pair));
    expect(recorded.sort()).toEqual(changed.map((pair) => `${has.has(pair)} ${pair}`).sort());
    expect([...ledger.byAsset.keys()].sort()).toEqual(
      [A, B].filter((key) => changed.some((pair) => pair.includes(key))),
    );
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});

test("adding up a step's changes gives what counting all columns does", () => {
  const columnsIn = (pairs) =>
    ['.x', '.y', '.z'].map((part) => [null, LABELS.filter((label) => pairs.has(`${label} ${A}${part}`))]);
  const agrees = fc.property(fc.subarray(LABELS), fc.subarray(PAIRS), MOVES, (own, before, moves) => {
    const { has, ledger } = play(before, moves);
    const stood = recounted(own, columnsIn(new Set(before)), storedLabels(['p:maybe'], null, null));
    const copy = structuredClone(stood);
    expect(adjusted(own, ledger.byAsset.get(A), stood)).toEqual(recounted(own, columnsIn(has), stood));
    expect(JSON.stringify(stood)).toBe(JSON.stringify(copy));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
