// Makes a failing plan smaller for as long as it still fails.

const without = (plan, ids) =>
  plan.map((request) => request.filter(({ id }) => !ids.includes(id))).filter((request) => request.length > 0);
const omit = (object, key) => Object.fromEntries(Object.entries(object).filter(([other]) => other !== key));

/** The step with one thing fewer, in every way that leaves it valid. */
function* simpler(step) {
  for (const key of ['schema', 'facets', 'jobFacets']) {
    const names = Object.keys(step[key] ?? {});
    if (step.type === 'snapshot' && names.length === 1) continue;
    for (const name of names) yield names.length === 1 ? omit(step, key) : { ...step, [key]: omit(step[key], name) };
  }
  for (const key of ['cols', 'parent', 'runFacets', 'complete']) if (key in step) yield omit(step, key);
  const rules = step.cols?.split('; ') ?? [];
  if (rules.length > 1) for (const i of rules.keys()) yield { ...step, cols: rules.toSpliced(i, 1).join('; ') };
  const words = step.flow?.split(' ') ?? [];
  for (const [i, word] of words.entries()) {
    if (word && word !== '->') yield { ...step, flow: words.toSpliced(i, 1).join(' ') };
  }
}

/** `fails` is asked at most `tries` times, since each time is a delivery. */
export async function shrink(plan, fails, tries) {
  async function adopt(candidate) {
    if (tries-- <= 0 || !(await fails(candidate))) return false;
    plan = candidate;
    return true;
  }
  const ids = () => [...new Set(plan.flat().map(({ id }) => id))];

  for (let size = Math.ceil(ids().length / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let start = 0; start < ids().length; ) {
      if (!(await adopt(without(plan, ids().slice(start, start + size))))) start += size;
    }
  }
  for (const id of ids()) {
    for (let smaller = true; smaller; ) {
      smaller = false;
      for (const step of simpler(plan.flat().find((one) => one.id === id))) {
        smaller = await adopt(plan.map((request) => request.map((one) => (one.id === id ? step : one))));
        if (smaller) break;
      }
    }
  }
  return plan;
}
