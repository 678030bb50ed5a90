// A rebuild takes many transactions. The head says how far it has come, so it survives a crash and any replica can go on.
import { randomUUID } from 'node:crypto';
import { applyReports } from '../apply/fact-kinds/index.js';
import {
  additionsFirst,
  type Labelling,
  type LabelRow,
  labellingOf,
  loadLabellings,
  successionEntries,
} from '../apply/feed/label-changes.js';
import { summedLabellings } from '../apply/feed/summed-labels.js';
import type { Caused } from '../apply/intake/job-events.js';
import { answerUrgent } from '../apply/parsing/answers.js';
import { chunks, groupBy, mapAll, unique } from '../base/collections.js';
import { type Micros, parseTime } from '../base/time.js';
import type { GraphSettings } from '../commands/definitions/records.js';
import { applyCommand, type Command } from '../commands/index.js';
import type { Content } from '../model/facts/content.js';
import type { Readers, Report, Reread } from '../model/facts/reports.js';
import type { SqlParser } from '../model/facts/sql.js';
import type { Cause } from '../model/feed/cause.js';
import type { Entry } from '../model/feed/entries.js';
import { sortPrefix } from '../model/graph/sort-keys.js';
import type { Naming } from '../model/identity/naming.js';
import { NO_FILTER, OLDEST_FIRST } from '../query/feed/read.js';
import { CHUNK_SIZE, subjectKeys } from '../store/feed/chunks.js';
import { loadFacts, observationOf, payloadOfFact, positionsAfter, SERVER } from '../store/journal/facts.js';
import { type Head, namingOf } from '../store/journal/head.js';
import { runRows } from '../store/neo4j/database.js';
import { STORE_FORMAT } from '../store/neo4j/migrations.js';
import { statement } from '../store/neo4j/statements.js';
import type { Commit } from './commit.js';

const DATASETS = statement<{ key: string; sort: string }>('writer/rebuild/datasets');
const JOBS = statement<LabelRow>('writer/rebuild/jobs');
const SAVE_BASELINE = statement('writer/rebuild/save-baseline');
const TAKE_BASELINE = statement<{ json: string }>('writer/rebuild/take-baseline');
const CLEAR = statement<{ deleted: number }>('writer/rebuild/clear');
const DISCARD = statement<{ deleted: number }>('writer/rebuild/discard');
const REKEY = statement('writer/rebuild/rekey');

const DATASETS_AT_ONCE = 1000;
const NODES_AT_ONCE = 20_000;
const FACTS_AT_ONCE = 300;
const CHUNKS_AT_ONCE = 200;
/** A commit keeps all its work in memory, and one command may have needed most of the heap. */
const COMMANDS_MILLISECONDS = 1000;

/** An import that has written nothing for this long has lost its server. */
const ABANDONED_AFTER: Micros = 90_000_000;

/** The phases in their order. An import comes before a rebuild, and `discard` removes one that failed. */
export type Phase = 'import' | 'discard' | 'baseline' | 'clear' | 'replay' | 'parse' | 'rekey' | 'compare';

export interface Progress {
  phase: Phase;
  /** The last fact that was replayed, the last change that was keyed again, or the time that an import last wrote. */
  done: number;
  /** The cause for the feed's entries about labels that the rebuild changed. Without it, there are no entries. */
  cause?: Cause;
  /** The naming rules that the old graph was derived under. */
  naming?: string;
  /** The old graph is gone, so the labels from before the rebuild are summed up from the feed. */
  fromFeed?: boolean;
}

export function setProgress({ head }: Commit, progress: Progress | undefined): void {
  head.rebuild = progress ? JSON.stringify(progress) : null;
}

export function marksOf({ naming, ignoreSql }: GraphSettings, fact: number): Partial<Head> {
  return {
    ...(naming && { naming: JSON.stringify(naming), named: fact }),
    ...(ignoreSql !== undefined && { ignoresSql: ignoreSql }),
  };
}

export function beginRebuild(commit: Commit, cause: Cause, settings: GraphSettings): void {
  setProgress(commit, { phase: 'baseline', done: 0, cause, naming: commit.head.naming });
  Object.assign(commit.head, marksOf(settings, cause.fact));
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

/** Returns the position of the last fact that it replayed. */
async function replay(commit: Commit, after: number, reread: Reread): Promise<number> {
  const [last, began] = [Math.min(after + FACTS_AT_ONCE, commit.head.facts), performance.now()];
  const facts = await loadFacts(commit.cypher, positionsAfter(after, last));
  const { contents } = commit.newStep();
  const payloads = await mapAll(facts, (fact) => payloadOfFact(contents, fact));
  const reports: Caused<Report>[] = [];
  const parts: Content[] = [];
  const takeWaiting = (): Promise<unknown> =>
    commit.inStep((step) => {
      for (const part of parts.splice(0)) step.contents.add(part);
      return applyReports(step, reports.splice(0));
    });
  for (const [index, fact] of facts.entries()) {
    const { kind, position, actor, receivedAt } = fact;
    const cause = { fact: position, actor };
    if (kind !== 'COMMAND') {
      const { report, payload } = observationOf(reread, fact, payloads[index]);
      // Newer rules for secrets can give facets that the journal does not have in that form, so they are stored now.
      if (payload.template !== fact.template) for (const part of payload.parts) parts.push(part);
      reports.push({ report, cause });
      continue;
    }
    const command = payloads[index] as Command;
    await takeWaiting();
    await commit.inStep((step) =>
      applyCommand(step, command, parseTime(receivedAt) as Micros, { ...cause, reason: command.reason }),
    );
    if (performance.now() - began > COMMANDS_MILLISECONDS) return position;
  }
  await takeWaiting();
  return last;
}

/** New naming rules can need new parses. They come before the comparison, so that no label goes and comes back. */
async function parseSome(commit: Commit, parser: SqlParser): Promise<boolean> {
  const parses = await answerUrgent(commit.newStep(), parser, commit.head);
  await commit.observe(parses.map((observation) => ({ observation, actor: SERVER, receivedAt: commit.head.clock })));
  commit.entries.length = 0;
  return parses.length > 0;
}

/** The feed finds assets by the keys of their names, which new naming rules change. Returns the last change done. */
async function rekey({ cypher, head, naming }: Commit, after: number): Promise<number> {
  const stored = await cypher.run(OLDEST_FIRST, {
    ...NO_FILTER,
    after,
    upTo: head.changes,
    chunkSize: CHUNK_SIZE,
    limit: CHUNKS_AT_ONCE,
  });
  await runRows(
    cypher,
    REKEY,
    stored.map((chunk) => ({ last: chunk.last, subjects: subjectKeys(chunk, naming) })),
  );
  return stored.at(-1)?.last ?? head.changes;
}

/** How labels differ from before the rebuild. With the same rules and release, they do not. */
async function compare(commit: Commit, progress: Progress, cause: Cause): Promise<Entry[]> {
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
      entries.push(successionEntries(after, unique(related.map(({ before }) => before)), cause));
    }
  }
  return additionsFirst(entries.flat());
}

async function advance(
  commit: Commit,
  progress: Progress,
  { reread, parser }: Readers,
): Promise<Pick<Progress, 'phase' | 'done'> | undefined> {
  const { cypher, head } = commit;
  const { phase, done, cause } = progress;
  switch (phase) {
    case 'import':
      return { phase: head.clock - done > ABANDONED_AFTER ? 'discard' : phase, done };
    case 'discard': {
      commit.cache.clear();
      const [row] = await cypher.run(DISCARD, { limit: NODES_AT_ONCE });
      return row?.deleted ? { phase, done } : undefined;
    }
    case 'baseline':
      for await (const some of progress.fromFeed
        ? chunks(await summedLabellings(cypher, head.changes), DATASETS_AT_ONCE)
        : labellings(commit)) {
        await cypher.run(SAVE_BASELINE, { json: JSON.stringify(some) });
      }
      return { phase: 'clear', done: 0 };
    case 'clear': {
      commit.cache.clear();
      const [row] = await cypher.run(CLEAR, { limit: NODES_AT_ONCE });
      return { phase: row?.deleted ? 'clear' : 'replay', done: 0 };
    }
    case 'replay':
      return done < head.facts ? { phase, done: await replay(commit, done, reread) } : { phase: 'parse', done: 0 };
    case 'parse':
      return { phase: (await parseSome(commit, parser)) ? phase : 'rekey', done: 0 };
    case 'rekey':
      return done < head.changes ? { phase, done: await rekey(commit, done) } : { phase: 'compare', done: 0 };
    case 'compare':
      if (!cause) return undefined;
      commit.entries.push(await compare(commit, progress, cause));
      // New names or lineage may change what the rules find.
      commit.touched.everything = true;
      await commit.evaluateRules();
      return undefined;
  }
}

/** Restarts a rebuild for an upgrade, since nothing that an older format derived can be kept. */
async function beginUpgrade(commit: Commit, { phase, cause, naming: former }: Progress): Promise<Progress> {
  commit.head.outdated = null;
  const upgrade = await commit.command({ command: 'graphRebuild', upgradesTo: STORE_FORMAT }, SERVER, randomUUID());
  const hasBaseline = phase !== 'baseline' && cause !== undefined;
  return {
    phase: hasBaseline ? 'clear' : 'baseline',
    done: 0,
    cause: { ...upgrade, why: 'UPGRADED' },
    naming: cause ? former : commit.head.naming,
    fromFeed: phase !== 'baseline',
  };
}

/** How much of an upgrade is done, from 0 to 1. Undefined if none is under way. */
export function upgradeShare({ rebuild, outdated, facts }: Head): number | undefined {
  const { phase, done, cause } = JSON.parse(rebuild ?? '{}') as Partial<Progress>;
  if (outdated) return 0;
  if (cause?.why !== 'UPGRADED') return undefined;
  // Nearly all of the time goes into the replay.
  if (phase === 'baseline' || phase === 'clear') return 0;
  return 0.95 * (phase === 'replay' ? (done ?? 0) / facts : 1);
}

/** Does the next piece of the rebuild that is under way, if one is. Returns the phase that is then due. */
export async function continueRebuild(commit: Commit, readers: Readers): Promise<Phase | undefined> {
  if (!commit.head.rebuild) return undefined;
  const progress = JSON.parse(commit.head.rebuild) as Progress;
  const next = await (commit.head.outdated ? beginUpgrade(commit, progress) : advance(commit, progress, readers));
  setProgress(commit, next && { ...progress, ...next });
  return next?.phase;
}
