import Sequencer from '@jest/test-sequencer';

/** Jest takes a short file for a quick one, and would leave one worker alone with these at the end. */
const SLOW =
  /install.install|faults.\w+.test|interop.(?:dbt|markers|console|explorer)|properties.histories|cli.(?:demo|serve)\.|embedded.lifecycle|kafka.consume|writer.cost|docs.commands|sql.ingest/;

export default class SlowFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => Number(SLOW.test(b.path)) - Number(SLOW.test(a.path)));
  }
}
