import { createHash } from 'node:crypto';

/** Choices that depend on nothing but the seed. */
export function random(seed) {
  let drawn = 0;
  const below = (n) => createHash('md5').update(`${seed} ${drawn++}`).digest().readUInt32BE() % n;
  const between = (least, most) => least + below(most - least + 1);
  const shuffled = (items) =>
    items
      .map((item) => ({ item, place: below(1e9) }))
      .toSorted((a, b) => a.place - b.place)
      .map(({ item }) => item);
  return {
    between,
    shuffled,
    chance: (share) => below(1000) < share * 1000,
    pick: (items) => items[below(items.length)],
    some: (items, least, most) => shuffled(items).slice(0, between(least, most)),
    times: (least, most, make) => Array.from({ length: between(least, most) }, (_, i) => make(i)),
  };
}
