// A rebuild takes many transactions. The head says how far it has come, so it survives a crash and any replica can go on.
import { applyCommand } from '../commands/apply.js';
import type { Command } from '../commands/command.js';
import { groupBy, mapAll, unique } from '../common/collections.js';
import { type Micros, parseTime } from '../common/time.js';
import type { Report, Reread } from '../facts/reports.js';
import { CHUNK_SIZE, type Entry, subjectKeys, unpack } from '../feed/entries.js';
import {
  additionsFirst,
  type Labelling,
  type LabelRow,
  labellingOf,
  loadLabellings,
  successionEntries,
} from '../feed/label-changes.js';
import { NO_FILTER, OLDEST_FIRST } from '../feed/read.js';
import { sortPrefix } from '../graph/rows.js';
import type { Cause, Step } from '../graph/step.js';
import type { Naming, NamingRules } from '../identity/naming.js';
import { takeReports } from '../intake/index.js';
import type { Caused } from '../intake/job-events.js';
import { loadFacts, payloadOfFact } from '../journal/facts.js';
import { namingOf } from '../journal/head.js';
import { runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Commit } from './commit.js';
import { settleStep } from './settle-step.js';

const DATASETS = statement<{ key: string; sort: string }>('rebuild/datasets');
const JOBS = statement<LabelRow>('rebuild/jobs');
const SAVE_BASELINE = statement('rebuild/save-baseline');
const TAKE_BASELINE = statement<{ json: string }>('rebuild/take-baseline');
const CLEAR = statement<{ deleted: number }>('rebuild/clear');
const SAVE = statement('store/save');
const REKEY = statement('feed/rekey');

const DATASETS_AT_ONCE = 1000;
const NODES_AT_ONCE = 20_000;
const FACTS_AT_ONCE = 300;
const CHUNKS_AT_ONCE = 200;

interface Progress {
  phase: 'baseline' | 'clear' | 'replay' | 'rekey' | 'compare';
  /** The last fact that was replayed, or the last change that was keyed again. */
  done: number;
  cause: Cause;
  /** The naming rules that the old graph was derived under. */
  naming?: string;
}

export function beginRebuild({ head }: Commit, cause: Cause, rules: NamingRules | undefined): void {
  head.rebuild = JSON.stringify({ phase: 'baseline', done: 0, cause, naming: head.naming } satisfies Progress);
  if (rules) head.naming = JSON.stringify(rules);
}

async function* labellings({ cypher }: Commit): AsyncGenerator<Labelling[]> {
  yield (await cypher.run(JOBS)).map(labellingOf);
  for (let after: string | undefined = sortPrefix('dataset'); after !== undefined; ) {
    const datasets: { key: string; sort: string }[] = await cypher.run(DATASETS, { after, limit: DATASETS_AT_ONCE });
    yield await loadLabellings(
      cypher,
      datasets.map(({ key }) => key),
    );
    after = datasets.at(-1)?.sort;
  }
}

async function inStep(commit: Commit, take: (step: Step) => Promise<void>): Promise<void> {
  const step = commit.newStep();
  await take(step);
  await settleStep(step);
  await commit.cypher.run(SAVE, await step.takeUnsaved());
}

/** Returns the position of the last fact that it replayed. */
async function replay(commit: Commit, after: number, reread: Reread): Promise<number> {
  const last = Math.min(after + FACTS_AT_ONCE, commit.head.facts);
  const facts = await loadFacts(
    commit.cypher,
    Array.from({ length: last - after }, (_, index) => after + 1 + index),
  );
  const { contents } = commit.newStep();
  const payloads = await mapAll(facts, (fact) => payloadOfFact(contents, fact));
  const reports: Caused<Report>[] = [];
  const takeWaiting = (): Promise<void> => inStep(commit, (step) => takeReports(step, reports.splice(0)));
  for (const [index, { kind, position, actor, receivedAt }] of facts.entries()) {
    const cause = { fact: position, actor };
    if (kind !== 'COMMAND') {
      reports.push({ report: reread(kind, payloads[index]).report, cause });
      continue;
    }
    const command = payloads[index] as Command;
    await takeWaiting();
    await inStep(commit, (step) =>
      applyCommand(step, command, parseTime(receivedAt) as Micros, { ...cause, reason: command.reason }),
    );
  }
  await takeWaiting();
  return last;
}

/** The feed finds assets by the keys of their names, which new naming rules change. Returns the last change done. */
async function rekey({ cypher, head, naming }: Commit, after: number): Promise<number> {
  const chunks = await cypher.run(OLDEST_FIRST, {
    ...NO_FILTER,
    after,
    upTo: head.changes,
    chunkSize: CHUNK_SIZE,
    limit: CHUNKS_AT_ONCE,
  });
  await runRows(
    cypher,
    REKEY,
    chunks.map((chunk) => ({ last: chunk.last, subjects: subjectKeys(unpack(chunk), naming) })),
  );
  return chunks.at(-1)?.last ?? head.changes;
}

/** How labels differ from before the rebuild. With the same rules and release, they do not. */
async function compare(commit: Commit, progress: Progress): Promise<Entry[]> {
  const baseline = (await commit.cypher.run(TAKE_BASELINE)).flatMap(({ json }) => JSON.parse(json) as Labelling[]);
  // New rules may join old names, and old rules may have joined new ones.
  const keysUnder = (naming: Naming, { names }: Labelling): string[] =>
    names.flatMap((name) => naming.candidates(name.kind, name).map(({ key }) => key));
  const [former, current] = [namingOf(progress), commit.naming];
  const byKey = groupBy(
    baseline.flatMap((before) => keysUnder(current, before).map((key) => ({ key, before }))),
    ({ key }) => key,
  );
  const entries: Entry[][] = [];
  for await (const some of labellings(commit)) {
    for (const after of some) {
      const related = keysUnder(former, after).flatMap((key) => byKey.get(key) ?? []);
      entries.push(successionEntries(after, unique(related.map(({ before }) => before)), progress.cause));
    }
  }
  return additionsFirst(entries.flat());
}

async function advance(
  commit: Commit,
  progress: Progress,
  reread: Reread,
): Promise<Pick<Progress, 'phase' | 'done'> | undefined> {
  const { cypher, head } = commit;
  const { phase, done } = progress;
  switch (phase) {
    case 'baseline':
      for await (const some of labellings(commit)) await cypher.run(SAVE_BASELINE, { json: JSON.stringify(some) });
      return { phase: 'clear', done: 0 };
    case 'clear': {
      commit.cache.clear();
      const [row] = await cypher.run(CLEAR, { limit: NODES_AT_ONCE });
      return { phase: row?.deleted ? 'clear' : 'replay', done: 0 };
    }
    case 'replay':
      return done < head.facts ? { phase, done: await replay(commit, done, reread) } : { phase: 'rekey', done: 0 };
    case 'rekey':
      return done < head.changes ? { phase, done: await rekey(commit, done) } : { phase: 'compare', done: 0 };
    case 'compare':
      commit.entries.push(await compare(commit, progress));
      return undefined;
  }
}

/** Does the next piece of the rebuild that is under way, if one is. */
export async function continueRebuild(commit: Commit, reread: Reread): Promise<void> {
  if (!commit.head.rebuild) return;
  const progress = JSON.parse(commit.head.rebuild) as Progress;
  const next = await advance(commit, progress, reread);
  commit.head.rebuild = next ? JSON.stringify({ ...progress, ...next }) : null;
}
