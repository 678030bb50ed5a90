// What calls have given. A routine that uses nothing of the session gives the same for the same arguments, and without
// this, routines that call each other would be run a number of times that doubles with each level.
import { getOrAdd } from '../../../src/base/collections.js';
import type { Analysis } from '../analysis/analysis.js';
import { type Contents, isStable } from '../analysis/contents.js';

type Args = readonly (Contents | undefined)[];

/** For each routine and setting, only the latest calls are kept. */
const MOST_CALLS = 8;

export class CallCache<T> {
  private readonly calls = new Map<object, Map<string, [Args, T][]>>();

  find(routine: object, args: Args, analysis: Analysis): T | undefined {
    const isSame = ([others]: [Args, T]): boolean => args.every((arg, at) => isStable(others[at], arg));
    return this.alike(routine, args, analysis).find(isSame)?.[1];
  }

  add(routine: object, args: Args, analysis: Analysis, result: T): void {
    const calls = this.alike(routine, args, analysis);
    if (calls.push([args, result]) > MOST_CALLS) calls.shift();
  }

  /** A new temporary table or variable may give a name in the body another meaning. */
  private alike(routine: object, args: Args, analysis: Analysis): [Args, T][] {
    const { catalog, locals, variables } = analysis;
    const key = JSON.stringify([catalog.defaults, locals.size, variables.session.size, args.map((arg) => arg?.texts)]);
    const ofRoutine = getOrAdd(this.calls, routine, () => new Map());
    return getOrAdd(ofRoutine, key, () => []);
  }
}
