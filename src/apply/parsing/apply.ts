// Makes the claims of runs with SQL. This comes last in a step, when all its schemas and parses are recorded.
import { by, difference, flatMapAll, isDefined, mapAll, unique } from '../../base/collections.js';
import { type Stamp, startOf, timeOf } from '../../base/stamp.js';
import type { Cause } from '../../model/feed/cause.js';
import type { KnownParse, Run } from '../../model/runs/run.js';
import { causeOf, type Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import { groupOf } from '../identity/links.js';
import { joinNewNames } from '../identity/related-names.js';
import { claimRun, type Reconciled, recordKeysOfRun } from '../intake/claim-run.js';
import { updateCitedColumns } from './citations.js';
import { type LastParseRequest, outputNamespaces, type ParseRequest, parseRequestOf } from './parse-request.js';
import { OUTDATED } from './parses.js';
import { ALL_TIME, reparseRuns } from './reparse.js';
import { Routines } from './routines.js';
import { runLineageOf } from './run-lineage.js';
import { changedPeriod, hasOtherFirstSchema, Previews } from './schemas.js';

/** Queues the runs whose SQL would now be read against another schema. Most changes are newer than every run. */
async function reparseForSchemas(step: Step, views: Views, previews: Previews): Promise<void> {
  const ranges = await flatMapAll(step.stale.dataset, async ([name, concerns]) => {
    if (!concerns.has('schema') && !concerns.has('identity')) return [];
    const group = await groupOf(step, name);
    const jobs = unique(group.flatMap(({ parsedBy = [] }) => parsedBy));
    const after = jobs.length > 0 && (await previews.ofName(name));
    if (!after) return [];
    const [before, cause] = [await views.ofName(name), causeOf(concerns, 'schema', 'identity')];
    const period = changedPeriod(before, after);
    const spans = [
      period && { from: startOf(period.since), before: startOf(period.until) },
      before && hasOtherFirstSchema(before, after) ? { ...ALL_TIME, onlyJobEvents: true } : undefined,
    ];
    return spans.filter(isDefined).flatMap((span) => jobs.map((job) => ({ ...span, job, cause })));
  });
  await reparseRuns(step, ranges);
}

/** While a parse is pending an earlier one stands in for it, so that no tag goes and comes back. */
async function parseFor(step: Step, run: Run, { parse }: ParseRequest): Promise<KnownParse | undefined> {
  const [job, [start]] = [await step.job(run.job.key), run.span as [Stamp, Stamp]];
  const earlier = job.lastParse && job.lastParse.since <= start ? job.lastParse : undefined;
  if (!parse) {
    return run.parse?.applied ?? (earlier && { fact: earlier.fact, answer: earlier.answer, release: earlier.release });
  }
  if (!job.lastParse || (earlier && (earlier.answer !== parse.answer || earlier.release !== parse.release))) {
    step.update(job, { lastParse: { ...parse, since: start } });
  }
  return parse;
}

/** Makes the tables of a request exist, and notes the job on each, in case its schema changes. */
async function watchTables(step: Step, run: Run, { tables }: ParseRequest, cause: Cause): Promise<void> {
  const at = timeOf((run.span as [Stamp, Stamp])[0]);
  for (const { keys, ...table } of tables) {
    const name = keys[0] as string;
    const known = await step.records.get<{ namespace: string; name: string }>(name);
    const named = { ...(known ?? step.naming.resolve('dataset', table)), key: name };
    const subject = await step.mentionDataset(named, at, cause);
    const { parsedBy = [] } = subject;
    if (!parsedBy.includes(run.job.key)) step.update(subject, { parsedBy: [...parsedBy, run.job.key] });
  }
}

/** Remembers what the job calls, in case a definition comes late or the policy says that a function masks. */
async function watchCalls(step: Step, run: Run, { tables, calls, words }: LastParseRequest): Promise<void> {
  const job = await step.job(run.job.key);
  const fresh = difference(words, job.called ?? []);
  if (fresh.length > 0) step.update(job, { called: [...(job.called ?? []), ...fresh] });
  for (const namespace of outputNamespaces(tables)) {
    await mapAll(calls, (call) => new Routines(step, namespace).watch(call, job.key));
  }
}

async function parseRun(step: Step, previews: Previews, run: Run, cause: Cause): Promise<Reconciled | undefined> {
  const request = await parseRequestOf(step, previews, run);
  if (!request) {
    run.parse = undefined;
    return undefined;
  }
  const [applied, { outstanding }] = [await parseFor(step, run, request), request];
  const { statements, unread, ...remarks } = await runLineageOf(step, run, request, applied);
  const pending = outstanding && (outstanding.parse ? OUTDATED : '') + outstanding.key.digest;
  run.parse = { applied, pending, ...remarks };
  if (outstanding) step.sql.onPending();
  await watchTables(step, run, request, cause);
  await watchCalls(step, run, request);
  return { statements, unread };
}

export async function applySqlLineage(step: Step, views: Views): Promise<void> {
  if (step.sql.ignored) return;
  await joinNewNames(step);
  const previews = new Previews(step, views);
  await reparseForSchemas(step, views, previews);
  const runs = [...step.awaitingSql].sort(by(([run]) => run.span?.[0] ?? ''));
  step.awaitingSql.clear();
  // Loads for all runs together, so that what they need is read in a few statements.
  await step.records.preload(runs.flatMap(([run]) => [run.job.key, ...recordKeysOfRun(run)]));
  await mapAll(runs, ([run]) => parseRequestOf(step, previews, run));

  const logs = new Map<string, [scope: string, output: string]>();
  for (const [run, cause] of runs) {
    const before = run.claimed;
    await claimRun(step, run, cause, await parseRun(step, previews, run, cause));
    for (const { scope, outputs } of [before, run.claimed].filter(isDefined)) {
      for (const output of outputs) logs.set(`${scope} ${output}`, [scope, output]);
    }
  }
  for (const [scope, output] of logs.values()) {
    const cause = step.stale.dataset.get(output)?.get(`edges of ${scope}`);
    if (cause) await updateCitedColumns(step, previews, scope, await step.dataset(output), cause);
  }
  // The SQL has named a known table in a new spelling, so it can be read against that table's schema.
  if (!(await joinNewNames(step))) return;
  for (const [run, cause] of runs) step.awaitSql(run, cause);
  await applySqlLineage(step, views);
}
