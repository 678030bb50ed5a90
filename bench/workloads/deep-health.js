// A table's health depends on all that it is made from, so a long chain of tables is its worst case.
import { checkEqual } from '../checks.js';
import { FIELDS, startOfNight, uuidAt } from '../estate/events.js';
import { sendRuns } from '../load.js';
import { BATCHES } from './ingest.js';
import { timeReads } from './reads.js';

const DEPTH = 2000;
const NAMESPACE = 'warehouse://chain';
const PAGE = `query ($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) {
    tags { name } owners { name } columns { nodes { name type } }
    health { status upstreamProblems { kind dataset { name } } }
  }
}`;

const table = (link) => ({ namespace: NAMESPACE, name: `link${link}`, facets: { schema: { fields: FIELDS } } });

/** The run that writes the first link fails. */
function* chain() {
  for (let link = 1; link <= DEPTH; link += 1) {
    const time = Date.parse(startOfNight(-1)) + link * 1000;
    yield [
      {
        eventType: link === 1 ? 'FAIL' : 'COMPLETE',
        eventTime: new Date(time).toISOString(),
        run: { runId: uuidAt(time, `link${link}`) },
        job: { namespace: NAMESPACE, name: `build.link${link}` },
        inputs: [table(link - 1)],
        outputs: [table(link)],
      },
    ];
  }
}

export async function deepHealth({ server, options }) {
  await sendRuns(server, chain(), BATCHES);
  const ask = async (name) => {
    const { ms, data } = await server.graphql(PAGE, { namespace: NAMESPACE, name });
    const upstreamProblems = [{ kind: 'RUN_FAILED', dataset: { name: 'link1' } }];
    checkEqual(`The health of ${name}`, data.dataset.health, { status: 'AT_RISK', upstreamProblems });
    return ms;
  };
  const questions = Array.from({ length: 10 }, (_, back) => `link${DEPTH - back}`);
  return timeReads({ time: { questions, ask } }, options);
}
