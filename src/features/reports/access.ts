// Who touched a dataset in a period: the runs that read or wrote it, and the people who exported a proof of it.
import { by, flatMapAll } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import { endingOf, type Run, stateOf } from '../../model/runs/run.js';
import { feedFilterOf } from '../../query/feed/audit.js';
import { readFeed } from '../../query/feed/read.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset, Reader } from '../../query/reader/reader.js';
import { datasetsUsed } from '../../query/runs/datasets.js';
import { choiceOf, facetsIn, listRuns, type RunAt, rowCountIn, startedAt } from '../../query/runs/read.js';

export interface Access {
  action: 'read' | 'write' | 'proof export';
  at: Micros;
  endedAt?: Micros;
  run?: Run;
  state?: string;
  rows?: number;
  /** For a read, the datasets that the run wrote, which is where the data went. */
  into?: Dataset[];
  actor?: string;
  detail?: string;
}

export interface Bounds {
  since?: Micros;
  until?: Micros;
}

const RUNS_AT_ONCE = 1000;
const PROOF_EXPORT = 'proofExport ';

async function accessesBy(reader: Reader, { run }: RunAt, { state }: Dataset): Promise<Access[]> {
  const ending = endingOf(run);
  const common = { at: startedAt(run), endedAt: ending && timeOf(ending[0]), run, state: stateOf(run) };
  return flatMapAll(['read', 'write'] as const, async (action): Promise<Access[]> => {
    const used = action === 'read' ? run.inputs : run.outputs;
    const own = used.filter(({ key }) => state.names.some((name) => name.key === key));
    if (own.length === 0) return [];
    const usage = own.flatMap((use) => use.usage);
    const rows = rowCountIn(await facetsIn(reader, usage));
    const into = action === 'read' ? await datasetsUsed(reader, run.outputs, NOW) : undefined;
    return [{ ...common, action, rows, into }];
  });
}

/** A run counts if any part of it falls in the period, so runs that started earlier are read too. */
async function runAccesses(reader: Reader, dataset: Dataset, { since, until }: Bounds): Promise<Access[]> {
  const listing = listRuns(reader, await choiceOf(reader, { dataset: dataset.state, until }), NOW);
  const reaches = ({ run }: RunAt): boolean =>
    since === undefined ||
    timeOf(run.span?.[1] ?? '') >= since ||
    (run.endings.length === 0 && Boolean(run.streaming?.[1]));
  const accesses: Access[] = [];
  let page = await listing.read(undefined, RUNS_AT_ONCE);
  while (page.length > 0) {
    const runs = page.map(([, run]) => run).filter(reaches);
    accesses.push(...(await flatMapAll(runs, (run) => accessesBy(reader, run, dataset))));
    if (accesses.length > LIMITS.reportRows) {
      throw new InvalidInput(`There are more than ${LIMITS.reportRows} runs. Give a shorter period.`);
    }
    page = await listing.read(page.at(-1)?.[0], RUNS_AT_ONCE);
  }
  return accesses;
}

/** All accesses, oldest first. `upTo` is the newest change of the feed. */
export async function accessesOf(reader: Reader, dataset: Dataset, bounds: Bounds, upTo: number): Promise<Access[]> {
  const accesses = await runAccesses(reader, dataset, bounds);
  const filter = await feedFilterOf(reader, { ...bounds, kinds: ['COMMAND'], asset: { dataset: dataset.state } });
  for await (const changes of readFeed(reader.cypher, reader.naming, filter, { after: 0, upTo })) {
    for (const { note, recordedAt: at, cause } of changes) {
      if (!note?.summary.startsWith(PROOF_EXPORT)) continue;
      const detail = [note.summary.slice(PROOF_EXPORT.length), cause.reason].filter(Boolean).join(': ');
      accesses.push({ action: 'proof export', at, actor: cause.actor, detail });
    }
  }
  return accesses.sort(by(({ at }) => at));
}
