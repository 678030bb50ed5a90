import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE = 1000;

/**
 * graphql-js works through a whole list without a pause, and no other request is answered meanwhile. So the later items
 * of a long list become promises, which are fulfilled a slice at a time with a turn of the event loop in between.
 */
export function inSlices<T>(items: T[]): (T | Promise<T>)[] {
  if (items.length <= SLICE) return items;
  let turn: Promise<unknown> = Promise.resolve();
  return items.map((item, index) => {
    if (index < SLICE) return item;
    if (index % SLICE === 0) turn = turn.then(() => nextTurn());
    return turn.then(() => item);
  });
}
