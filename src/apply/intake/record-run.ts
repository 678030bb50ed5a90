// Records what follows from a run as a whole. Any event can change that, so entries are put anew, and moved if need be.
import { difference, mapAll } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import { Content } from '../../model/facts/content.js';
import type { Cause } from '../../model/feed/cause.js';
import { completionOf, EARLIER_READS, endingOf, type RecordedStamps, type Run } from '../../model/runs/run.js';
import { markFailed } from '../../store/documents/failed-subjects.js';
import { ASPECT, datedValue } from '../../store/documents/subjects.js';
import type { Aspects } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import { writtenAspects } from './aspects.js';
import { claimRun, latest, reportedParent } from './claim-run.js';
import { recordAspects, type SubjectAspects } from './record-aspects.js';
import { noteVolumes } from './volumes.js';
import { writeModeOf } from './write-mode.js';

// Suffixes that keep a run's entries apart from those of the events whose stamps they borrow.
const [FAILED, READS, RENAMED, WRITTEN] = ['f', 'i', 'r', 'w'];

const NO_READS = new Content([]);

class RunRecorder {
  constructor(
    private readonly step: Step,
    private readonly run: Run,
    /** The parent, if it has sent events of its own. */
    private readonly parent: Run | undefined,
    private readonly cause: Cause,
  ) {}

  async record(start: Stamp): Promise<void> {
    const { step, run, cause } = this;
    const old = run.posted;
    const completion = run.endings.findLast(([, state]) => state === 'COMPLETED')?.[0];
    const posted: RecordedStamps = { start, completion, renamed: [] };
    for (const { key } of [...run.inputs, ...run.outputs]) {
      await step.mentionDataset(await step.dataset(key), timeOf(start), cause);
    }
    if (old && old.start !== start) await this.reconsiderRetirements();

    await this.recordReads(old, start);
    if (!step.sql.ignored && run.sql && run.outputs.length > 0) step.awaitSql(run, cause);
    else await claimRun(step, run, cause);
    await this.recordFailures();
    if (completion) await this.recordWrites(completion, posted);
    if (old) await this.withdraw(old, posted);
    await noteVolumes(step, run);
    step.touched.runs.add(run);
    run.posted = posted;
    step.runs.put(run.key, run);
  }

  /** Records aspects by subject key. Empty aspects withdraw the entry, which may have restored a dataset. */
  private async put(stamp: Stamp, reported: readonly [key: string, Aspects][]): Promise<void> {
    const { step, run } = this;
    const resolved: SubjectAspects[number][] = [];
    for (const [key, aspects] of reported) {
      const subject = await (key === run.job.key ? step.job(key) : step.dataset(key));
      resolved.push([subject, Object.keys(aspects).length > 0 ? aspects : undefined]);
    }
    await recordAspects(step, { source: run.job.key, stamp, run: run.key }, resolved, this.cause);
  }

  private remove(stamp: Stamp, keys: readonly string[]): Promise<void> {
    const empty = keys.map((key): [string, Aspects] => [key, {}]);
    return this.put(stamp, empty);
  }

  /** A run's declarations end when its job is retired only if the run started earlier, so a new start affects them. */
  private async reconsiderRetirements(): Promise<void> {
    const { step, run, cause } = this;
    if ((await step.job(run.job.key)).retirements.length === 0) return;
    step.markStale('job', run.job.key, 'labels', cause);
    for (const { key } of [...run.inputs, ...run.outputs]) step.markStale('dataset', key, 'labels', cause);
  }

  private async recordReads(old: RecordedStamps | undefined, start: Stamp): Promise<void> {
    const { step, run } = this;
    if (run.inputs.length + run.outputs.length === 0) return;
    const known = run.outputs.length > 0 ? [] : keysOf(run.inputs);
    const keys = run.partial ? [...known, EARLIER_READS] : known;
    const reads = keys.length > 0 ? new Content(keys) : NO_READS;
    await this.put(start + READS, [[run.job.key, { [ASPECT.reads]: step.contents.add(reads) }]]);
    if (old && old.start !== start) await this.remove(old.start + READS, [run.job.key]);
  }

  /** Failures are never withdrawn, since code that reads them asks the run how it finally ended. */
  private async recordFailures(): Promise<void> {
    const { key: run, endings, outputs } = this.run;
    for (const [stamp, state] of endings) {
      if (state === 'COMPLETED') continue;
      markFailed(this.step.records, this.run.job.key);
      const failed = outputs.map(({ key }): [string, Aspects] => [key, { [ASPECT.failed]: run }]);
      await this.put(stamp + FAILED, failed);
    }
  }

  private async recordWrites(stamp: Stamp, posted: RecordedStamps): Promise<void> {
    const { run, parent } = this;
    const isCompleted = completionOf(run) !== undefined;
    const dropsAt = parent ? latest(stamp + WRITTEN, endingOf(parent)?.[0]) : stamp + WRITTEN;
    const writes = await mapAll(run.outputs, async (output): Promise<[string, Aspects]> => {
      const [key, schema, lifecycle] = [output.key, output.schema?.[1], output.lifecycle?.[1]];
      if (!isCompleted) return [key, schema ? { [ASPECT.sighting]: schema } : {}];
      const mode = await writeModeOf(this.step, run, output);
      if (!run.definition) return [key, writtenAspects({ stamp, schema, lifecycle, dropsAt, mode })];
      // A job's definition is no sign of life and clears no rows. It may say that the rows of ended edges remain.
      const keepsRows = mode === 'KEEPS' || run.definition === 'ENDED';
      return [key, { [ASPECT.defined]: '', ...(keepsRows && { [ASPECT.appended]: '' }) }];
    });
    await this.put(stamp + WRITTEN, writes);
    for (const { key, lifecycle: newest } of isCompleted && !run.definition ? run.outputs : []) {
      const lifecycle = newest?.[1];
      if (lifecycle?.change !== 'RENAME') continue;
      await this.put(stamp + RENAMED, [[lifecycle.previous, { [ASPECT.renamedTo]: datedValue(stamp, key) }]]);
      posted.renamed.push(lifecycle.previous);
    }
  }

  private async withdraw(old: RecordedStamps, posted: RecordedStamps): Promise<void> {
    const { run } = this;
    if (!old.completion) return;
    const writesMoved = old.completion !== posted.completion;
    await this.remove(old.completion + WRITTEN, writesMoved ? keysOf(run.outputs) : []);
    await this.remove(old.completion + RENAMED, difference(old.renamed, writesMoved ? [] : posted.renamed));
  }
}

export async function recordRun(step: Step, run: Run, cause: Cause): Promise<void> {
  if (run.span) await new RunRecorder(step, run, await reportedParent(step, run), cause).record(run.span[0]);
}
