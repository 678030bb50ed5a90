// Keeps a warehouse in line with the tags. A rebuilt table changes nothing on the server, so it also goes by the clock.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import { followFeed } from '../../client/feed.js';
import { LATEST_CURSOR } from '../../client/selections.js';
import { notify } from '../terminal.js';
import type { Outcome, SyncRequest } from './plan.js';
import { sync } from './sync.js';

/** A policy can change what a tier covers without changing any tag, so commands count too. */
const CHANGES = `subscription SyncChanges($after: String) {
  changes(after: $after, filter: { kinds: [TAG_ADDED, TAG_REMOVED, POSSIBLE_TAG_ADDED, POSSIBLE_TAG_REMOVED, SCHEMA_CHANGED, COMMAND] }) {
    cursor
  }
}`;
/** Lets a burst of changes lead to one sync. */
const PAUSE_MILLISECONDS = 200;

/** Only the first sync can end it with an error, since that shows a wrong rules file or password at once. */
export async function watchAndSync(
  client: Client,
  request: SyncRequest,
  seconds: number,
  show: (outcome: Outcome) => void,
): Promise<void> {
  const { latestCursor } = await client.graphql(LATEST_CURSOR);
  let shown: string | undefined;
  const syncOnce = async (): Promise<void> => {
    const outcome = await sync(client, request);
    const state = JSON.stringify([outcome.problems, outcome.warnings, outcome.liftable]);
    if (outcome.lines.length > 0 || state !== shown) show(outcome);
    shown = state;
  };
  await syncOnce();
  notify(`Watching ${client.url}. Ctrl-C stops.`);

  let changed = new AbortController();
  const follow = async (): Promise<void> => {
    const changes = followFeed(client, { query: CHANGES, variables: {}, after: latestCursor });
    while (!(await changes.next()).done) changed.abort();
  };
  const stopped = new AbortController();
  const repeat = async (): Promise<void> => {
    for (;;) {
      await sleep(1000 * seconds, undefined, { signal: changed.signal }).catch(() => undefined);
      await sleep(PAUSE_MILLISECONDS, undefined, { signal: stopped.signal });
      changed = new AbortController();
      await syncOnce().catch((error: unknown) => notify(`Could not sync, and will try again. ${messageOf(error)}`));
    }
  };
  await Promise.race([follow(), repeat()]).finally(() => {
    for (const controller of [stopped, changed]) controller.abort();
  });
}
