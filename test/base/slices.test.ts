import { expect, test } from '@jest/globals';
import { inSlices } from '../../src/base/slices.js';

test('a long list keeps its order, and other work runs between its slices', async () => {
  const items = Array.from({ length: 3500 }, (_, index) => index);
  let turns = 0;
  const count = () => ++turns < 10 && setImmediate(count);
  setImmediate(count);
  const seen = await Promise.all(inSlices(items).map((item) => Promise.resolve(item).then((value) => [value, turns])));
  expect(seen).toEqual(items.map((item) => [item, Math.floor(item / 1000)]));
});
