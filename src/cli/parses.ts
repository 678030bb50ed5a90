import { setTimeout as sleep } from 'node:timers/promises';
import { count } from '../base/text.js';
import type { Client } from '../client/client.js';
import { notify } from './terminal.js';

const POLL_MILLISECONDS = 100;
const POLLS_BEFORE_NOTICE = 20;
/** Others may be sending SQL as fast as it is parsed, so the wait ends when the backlog stops shrinking. */
const MOST_STALLED_POLLS = 300;

export const PARSE_PENDING = 'The SQL of some runs is still being parsed, so this may change.';

/** Waits for the server to parse the SQL that it was sent, so that the next question sees its lineage. */
export async function awaitParses(client: Client): Promise<void> {
  let [least, since] = [Number.POSITIVE_INFINITY, 0];
  for (let poll = 0; ; poll += 1) {
    const { sqlParsing } = await client.graphql('query PendingParses { sqlParsing { pending } }');
    const { pending } = sqlParsing;
    if (pending === 0) return;
    if (pending < least) [least, since] = [pending, poll];
    if (poll - since > MOST_STALLED_POLLS) {
      return notify(`The server goes on parsing the SQL of ${count(pending, 'run')}.`);
    }
    if (poll === POLLS_BEFORE_NOTICE) notify(`Waiting for the SQL of ${count(pending, 'run')} to be parsed.`);
    await sleep(POLL_MILLISECONDS);
  }
}
