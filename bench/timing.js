export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function figure(unit, samples, note) {
  if (samples.length === 0) throw new Error('Nothing was measured.');
  const sorted = samples.toSorted((a, b) => a - b);
  return { value: median(sorted), unit, samples: sorted.length, least: sorted[0], most: sorted.at(-1), note };
}

/** Gathers the results of `step` until it has run `times` times or, after `atLeast` runs, `seconds` have passed. */
export async function repeat({ times, seconds = Infinity, atLeast = 1 }, step) {
  const [results, deadline] = [[], performance.now() + seconds * 1000];
  while (results.length < times && (results.length < atLeast || performance.now() < deadline)) {
    results.push(await step(results.length));
  }
  return results;
}

/** The same limits for `repeat`, but no longer than the user allows. */
export function capped(limits, options) {
  return { ...limits, seconds: Math.min(limits.seconds, options.seconds) };
}

/** From rounds that each took several named times, a figure for each name. */
export function timeFigures(rounds, notes = {}) {
  const figureOf = (name) =>
    figure(
      'ms',
      rounds.map((round) => round[name]),
      notes[name],
    );
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, figureOf(name)]));
}
