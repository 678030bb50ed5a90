// What follows from a run as a whole. Each event can change that, so the entries are put again, and moved if need be.
import { difference, isDefined } from '../common/collections.js';
import { type Stamp, timeOf } from '../common/stamp.js';
import { Content } from '../facts/content.js';
import type { Cause, Step } from '../graph/step.js';
import { ASPECT, datedValue } from '../graph/subjects.js';
import { type Claimant, postClaims, withdrawClaims } from '../lineage/post-claims.js';
import { completionOf, endingOf, type Postings, type Run, type RunOutput, scopeOf } from '../runs/run.js';
import type { Aspects } from '../store/timeline.js';
import { writtenAspects } from './statements.js';

// Suffixes that keep a run's entries apart from those of the events whose stamps they borrow.
const [READS, RENAMED, WRITTEN] = ['i', 'r', 'w'];

function latest(a: Stamp, b: Stamp | undefined): Stamp | undefined {
  return b && (a > b ? a : b);
}

function claimantOf(run: Run, start: Stamp, parent: Run | undefined): Claimant {
  const candidates = [completionOf(run), run.streaming?.[1] ? run.firstRunning : undefined];
  const ends = run.partial ? undefined : candidates.filter(isDefined).sort()[0];
  const endsShared = ends && parent ? latest(ends, completionOf(parent)) : ends;
  return {
    scope: scopeOf(run),
    stamp: start,
    run: run.key,
    job: run.job.key,
    parent: run.parent?.[1].run,
    ends: ends === undefined ? undefined : timeOf(ends),
    endsShared: endsShared === undefined ? undefined : timeOf(endsShared),
  };
}

class RunPoster {
  constructor(
    private readonly step: Step,
    private readonly run: Run,
    /** Only one that has sent events. */
    private readonly parent: Run | undefined,
    private readonly cause: Cause,
  ) {}

  async post(start: Stamp): Promise<void> {
    const { step, run, cause } = this;
    const old = run.posted;
    const completion = run.endings.findLast(([, state]) => state === 'COMPLETED')?.[0];
    const posted: Postings = { scope: scopeOf(run), start, completion, claimed: [], renamed: [] };
    for (const { key } of [...run.inputs, ...run.outputs]) {
      await step.mentionDataset(await step.dataset(key), timeOf(start), cause);
    }
    if (old && old.start !== start) await this.reconsiderRetirements();

    await this.postReads(old, start);
    const claimant = claimantOf(run, start, this.parent);
    const inputs = run.explicit ? [] : run.inputs.map(({ key }) => key);
    for (const output of run.outputs) {
      const origins = { ...output, inputs, hasSiblings: run.outputs.length > 1 };
      if (await postClaims(step, await step.dataset(output.key), claimant, origins, cause)) {
        posted.claimed.push(output.key);
      }
      if (completion) await this.postWrite(output, completion, posted);
    }
    if (old) await this.withdraw(old, posted);
    run.posted = posted;
    step.runs.put(run.key, run);
  }

  private async say(dataset: string, stamp: Stamp, said: Aspects | undefined): Promise<void> {
    const { step, run } = this;
    // Having nothing left to say withdraws the entry, which may have been what restored the dataset.
    const aspects = said && Object.keys(said).length > 0 ? said : undefined;
    await step.say(await step.dataset(dataset), { source: run.job.key, stamp, aspects, run: run.key }, this.cause);
  }

  /** A run's declarations end with its job if it started before the retirement, so its start bears on them. */
  private async reconsiderRetirements(): Promise<void> {
    const { step, run, cause } = this;
    if ((await step.job(run.job.key)).retirements.length === 0) return;
    step.markStale('job', run.job.key, 'labels', cause);
    for (const { key } of [...run.inputs, ...run.outputs]) step.markStale('dataset', key, 'labels', cause);
  }

  private async postReads(old: Postings | undefined, start: Stamp): Promise<void> {
    const { step, run, cause } = this;
    if (run.inputs.length + run.outputs.length === 0) return;
    const job = await step.job(run.job.key);
    const reads = new Content(run.outputs.length > 0 ? [] : run.inputs.map(({ key }) => key));
    const aspects = { [ASPECT.reads]: step.contents.add(reads) };
    await step.say(job, { source: job.key, stamp: start + READS, aspects, run: run.key }, cause);
    if (old && old.start !== start) {
      await step.say(job, { source: job.key, stamp: old.start + READS, aspects: undefined }, cause);
    }
  }

  private async postWrite(output: RunOutput, stamp: Stamp, posted: Postings): Promise<void> {
    const schema = output.schema?.[1];
    if (!completionOf(this.run)) {
      await this.say(output.key, stamp + WRITTEN, schema ? { [ASPECT.sighting]: schema } : {});
      return;
    }
    const lifecycle = output.lifecycle?.[1];
    const dropsAt = this.parent ? latest(stamp + WRITTEN, endingOf(this.parent)?.[0]) : stamp + WRITTEN;
    await this.say(output.key, stamp + WRITTEN, writtenAspects({ stamp, schema, lifecycle, dropsAt }));
    if (lifecycle?.change !== 'RENAME') return;
    await this.say(lifecycle.previous, stamp + RENAMED, { [ASPECT.renamedTo]: datedValue(stamp, output.key) });
    posted.renamed.push(lifecycle.previous);
  }

  private async withdraw(old: Postings, posted: Postings): Promise<void> {
    const { step, run, cause } = this;
    const claimsMoved = old.scope !== posted.scope || old.start !== posted.start;
    for (const key of difference(old.claimed, claimsMoved ? [] : posted.claimed)) {
      await withdrawClaims(step, await step.dataset(key), old.scope, old.start, cause);
    }
    if (!old.completion) return;
    const writesMoved = old.completion !== posted.completion;
    for (const { key } of writesMoved ? run.outputs : []) await this.say(key, old.completion + WRITTEN, undefined);
    for (const key of difference(old.renamed, writesMoved ? [] : posted.renamed)) {
      await this.say(key, old.completion + RENAMED, undefined);
    }
  }
}

export async function postRun(step: Step, run: Run, cause: Cause): Promise<void> {
  if (!run.span) return;
  const parent = run.parent && (await step.runs.get(run.parent[1].run));
  await new RunPoster(step, run, parent?.span ? parent : undefined, cause).post(run.span[0]);
}
