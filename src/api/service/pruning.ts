// Retention for the detail of runs.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Unavailable } from '../../base/errors.js';
import { type Micros, now } from '../../base/time.js';
import { checkPrunable, pruneSome } from '../../features/erasure/prune.js';
import { deleteUnusedContents, findUnusedContents } from '../../features/erasure/unused-contents.js';
import { DAY } from '../../model/policy/durations.js';
import { SERVER } from '../../store/journal/facts.js';
import type { CommandRequest, Headwater } from './headwater.js';

/** Soon after a start, or a server that is restarted daily would never get to it. */
const FIRST_MILLISECONDS = 600_000;

/** In many short commits, so it can be cut short anywhere, but refused only before the first. Counts what it changed. */
export async function pruneRuns(
  headwater: Headwater,
  request: CommandRequest,
  before: Micros,
  isStopping: () => boolean = () => false,
): Promise<number> {
  let facts = 0;
  const end = Math.min(before, now());
  await checkPrunable(headwater.database, await headwater.settledHead(), end, isStopping);
  for (let goesOn = true; goesOn && !isStopping(); ) {
    const { result } = await headwater.commit(request, (commit) => pruneSome(commit, headwater.reread, end));
    [facts, goesOn] = [facts + result.facts, result.goesOn];
  }
  while (!isStopping()) {
    const unused = await findUnusedContents(headwater.database, (await headwater.settledHead()).facts);
    if (!unused) break;
    await headwater.commit(request, async (commit) => [[], await deleteUnusedContents(commit, unused)]);
  }
  return facts;
}

export async function pruneRegularly(headwater: Headwater, log: Logger, signal: AbortSignal): Promise<void> {
  const { runDetailDays } = headwater.settings;
  if (runDetailDays === undefined) return;
  const request: CommandRequest = {
    caller: { actor: SERVER, roles: [], credential: 'NONE' },
    reason: `Run detail is kept for ${runDetailDays} days.`,
  };
  for (let wait = FIRST_MILLISECONDS; await sleep(wait, true, { signal }).catch(() => false); ) {
    wait = await pruneRuns(headwater, request, now() - runDetailDays * DAY, () => signal.aborted).then(
      () => DAY / 1000,
      (error: unknown) => {
        if (!(error instanceof Unavailable)) log.error(error, 'Could not prune runs.');
        return FIRST_MILLISECONDS;
      },
    );
  }
}
