// Caches the results of routines that use no session state. Without it, the work for routines that call each other
// would double with each level.
import { getOrAdd } from '../../../src/base/collections.js';
import type { Analysis } from '../analysis/analysis.js';
import { type Contents, isStable } from '../analysis/contents.js';

type Args = readonly (Contents | undefined)[];

/** Only the latest calls are kept for each routine and session state. */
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

  /** The cached calls for the same session state. A new temporary table or variable may change what the body means. */
  private alike(routine: object, args: Args, analysis: Analysis): [Args, T][] {
    const { catalog, locals, variables } = analysis;
    const key = JSON.stringify([catalog.defaults, locals.size, variables.session.size, args.map((arg) => arg?.texts)]);
    const ofRoutine = getOrAdd(this.calls, routine, () => new Map());
    return getOrAdd(ofRoutine, key, () => []);
  }
}
