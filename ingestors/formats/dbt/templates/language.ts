// The functions that dbt and Jinja give to every template, and that ask nothing of the project.
import { FILTERS } from '../jinja/filters.js';
import { Returned } from '../jinja/interpreter.js';
import { MOST_ITEMS } from '../jinja/operators.js';
import type { Unknowns } from '../jinja/unknowns.js';
import { type Callable, Instance, type Value } from '../jinja/values.js';

/** Thrown when a template raises an error. dbt cannot have taken that branch, so the rendering is dropped. */
export class Raised extends Error {}

export const nothing: Callable = () => '';

export function languageOf(unknowns: Unknowns): Record<string, Value> {
  const raise: Callable = () => {
    throw new Raised();
  };
  const dict: Callable = ([first], keywords) => new Map([...(first instanceof Map ? first : []), ...keywords]);
  const known =
    (name: string, work: (args: readonly Value[]) => Value): Callable =>
    (args) =>
      unknowns.apply(name, args, work);
  return {
    return: ([value]) => {
      throw new Returned(value);
    },
    log: nothing,
    print: nothing,
    exceptions: new Instance((name) => (name === 'warn' ? nothing : raise)),
    dict,
    namespace: dict,
    tojson: FILTERS.tojson,
    range: known('range', (args) => {
      const [from = 0, to = 0, step = 1] = (args.length > 1 ? args : [0, ...args]).map(Number);
      const length = Math.ceil((to - from) / step);
      return length > MOST_ITEMS ? unknowns.named('range') : Array.from({ length }, (_, at) => from + at * step);
    }),
    zip: known('zip', (lists) => {
      const [first = [], ...others] = lists.filter((list) => Array.isArray(list));
      return first.map((item, at) => [item, ...others.map((list) => list[at])]);
    }),
  };
}
