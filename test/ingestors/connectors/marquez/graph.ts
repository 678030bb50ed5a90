import { expect } from '@jest/globals';
import { by } from '../../../../src/base/collections.js';
import { MarquezImport } from '../../../../src/cli/import/marquez.js';
import { sendEntries } from '../../../../src/cli/ingest/send.js';
import { Client } from '../../../../src/client/client.js';
import { recordOf } from '../../../../src/model/files/entries.js';
import { apiAt } from '../../../support/api.js';
import { everything } from '../../../support/everything.js';
import { EVENTS, MUTATIONS } from './shop.js';

/** Gives an empty server the shop without Marquez in between, and returns its graph. */
export async function directGraph(server) {
  await sendEntries(
    new Client({ url: server.url }),
    EVENTS.map((event) => recordOf('event', 'direct', event)),
  );
  await server.parsed();
  for (const mutation of MUTATIONS) expect((await apiAt(server.url).mutate(mutation)).errors).toEqual([]);
  return graphOf(server);
}

export async function importWith({ url, parsed }, options) {
  const problems = [];
  const onProblem = (_kind, where, message) => problems.push(`${where}: ${message}`);
  const moving = new MarquezImport(new Client({ url }), { awaitParses: parsed, ...options, onProblem });
  return { moved: await moving.run(), totals: moving.totals, problems };
}

/** The id of a job event's run, and the order of runs that start together, come from the digests of their events. */
function withoutDigests({ runs, datasets }) {
  for (const run of [...runs.nodes, ...datasets.nodes.flatMap(({ lastWrite }) => lastWrite ?? [])]) {
    run.id = Buffer.from(run.id, 'base64url')
      .toString()
      .replace(/job event \w+/, 'job event');
  }
  runs.nodes.sort(by(({ id }) => id));
}

/** All that the API says, but for when and why commands were sent, and the little that Marquez alters in events. */
export async function graphOf(server) {
  await server.parsed();
  const t = apiAt(server.url);
  const all = { ...(await everything(t)), descriptions: await t.ask('tags { description }') };
  withoutDigests(all);
  return JSON.parse(JSON.stringify(all), (key, value) => {
    if (value?.source === 'API') return 'API';
    if (key.startsWith('nominal') && typeof value === 'string') return value.replace('+00:00', 'Z');
    if (key === 'parent' && value?.run) {
      return { ...value, run: value.run.runId, job: [value.job.namespace, value.job.name] };
    }
    return value;
  });
}
