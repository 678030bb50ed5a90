import { constants } from 'node:os';
import { markdown } from './report/markdown.js';
import { Results } from './report/results.js';
import { SECTIONS } from './sections.js';
import { Marquez } from './servers/marquez.js';
import { Stack } from './servers/stack.js';

function cleanUpOnSignals(results) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (results.closed) return;
      results.closed = true;
      void Stack.removeAll().finally(() => process.exit(128 + constants.signals[signal]));
    });
  }
}

/** Before anything is measured, rather than after the sections that come first. */
async function checkPeer({ sections, peer }) {
  if (!peer || !sections.includes('base')) return;
  const marquez = new Marquez(peer);
  await marquez.requireFresh().finally(() => marquez.close());
}

/** True if every answer was right. A missed target is a result, not a failure. */
export async function run(options) {
  const results = new Results(options);
  await checkPeer(options);
  cleanUpOnSignals(results);
  for (const section of options.sections) {
    try {
      await SECTIONS[section]({ section, options, results });
      results.forget(section, 'set-up');
    } catch (error) {
      results.record(section, 'set-up', { problem: error.message });
    }
    if (results.closed) return false;
  }
  results.save();
  console.log(markdown(results));
  return results.problems().length === 0;
}
