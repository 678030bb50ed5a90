// What is wrong with the SQL that a change affects, and was not wrong before it.
import { flatMapAll, mapAll } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import { tableKey } from '../../model/facts/listings.js';
import type { Gap, SqlAnswer, TypeProblem } from '../../model/facts/sql.js';
import type { DatasetState } from '../../model/graph/state.js';
import { fold } from '../../model/schemas/spellings.js';
import type { DraftRemark } from '../../query/checks/checks.js';
import { isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset, Reader } from '../../query/reader/reader.js';
import { datasetsUsed } from '../../query/runs/datasets.js';
import type { RemarkBuilder } from './remarks.js';
import type { AffectedRun } from './runs.js';
import type { Simulation } from './simulation.js';

/** An edit above a statement moves it to another line, and leaves its gap the same. */
const sameness = ({ message }: Gap): string => message.replace(/line \d+/, '');

/** Whether new SQL may have lost a column that the old SQL wrote, unseen since not all of its columns are known. */
function mayLoseColumns(before: SqlAnswer | undefined, after: SqlAnswer | undefined): boolean {
  return (before?.outputs ?? []).some((old) => {
    const { allColumns, columns = [] } = after?.outputs.find((one) => tableKey(one) === tableKey(old)) ?? {};
    const names = new Set(columns.map(({ name }) => fold(name)));
    return !allColumns && old.columns.some(({ name }) => !names.has(fold(name)));
  });
}

export class SqlFaults {
  constructor(
    private readonly simulation: Simulation,
    private readonly reader: Reader,
    private readonly builder: RemarkBuilder,
    /** The time at which the simulation began. */
    private readonly start: Micros,
  ) {}

  async of(affected: AffectedRun): Promise<DraftRemark[]> {
    const { simulated, run } = affected;
    const [output] = (await datasetsUsed(this.reader, run.outputs, NOW)) as [Dataset];
    const inputs = await this.reader.all<DatasetState>(affected.inputs, NOW);
    const isChanged = simulated.role === 'changed';
    const where = { ...this.builder.locationOf(inputs), ...simulated.location };
    const remark = async (kind: DraftRemark['kind'], isCertain: boolean, message: string): Promise<DraftRemark> => {
      const { name } = output.state;
      if (isCertain && !isChanged) {
        const reason = `${run.job.name}, which writes ${name}, would break. ${message}`;
        return { ...(await this.builder.broken(output, reason)), ...where };
      }
      const text = `In the SQL of ${name}: ${message}`;
      return { ...(await this.builder.on(output, kind, isCertain ? 'FAIL' : 'UNKNOWN', text)), ...where };
    };
    const remarks = [
      ...(await mapAll(this.gapsOf(affected), ({ kind, message }) =>
        kind === 'UNKNOWN_COLUMN' ? remark(kind, true, message) : remark('UNPARSED', false, message),
      )),
      ...(await mapAll(this.problemsOf(affected, [output, ...inputs]), ({ isCertain, message }) =>
        remark('WRONG_TYPE', isCertain, message),
      )),
      ...(isChanged ? await flatMapAll(inputs, (input) => this.ofInput(affected, input, output)) : []),
    ];
    // SQL that fails has doubts that only follow from that.
    const failures = remarks.filter(({ verdict }) => verdict === 'FAIL');
    return failures.length > 0 ? failures : remarks;
  }

  /** A gap that was there before counts only if it may hide what new SQL does. Its blind edges stand for the rest. */
  private gapsOf({ simulated, answer, previous }: AffectedRun): Gap[] {
    const old = new Set(previous?.gaps.map(sameness));
    const isChanged = simulated.role === 'changed';
    const mayLose = isChanged && mayLoseColumns(previous, answer);
    return (answer?.gaps ?? []).filter((gap) => {
      if (!old.has(sameness(gap))) return true;
      if (gap.kind === 'UNKNOWN_COLUMN') return false;
      return mayLose || (isChanged && gap.kind === 'UNPARSED');
    });
  }

  /** What is only doubted, such as a cast of text, counts where the change gives one of the tables other types. */
  private problemsOf({ simulated, answer, previous }: AffectedRun, tables: readonly Dataset[]): TypeProblem[] {
    const old = new Set(previous?.typing?.problems.map(({ message }) => message));
    const { drift } = this.simulation.touched;
    const isRetyped = ({ key }: Dataset): boolean =>
      drift.some(({ dataset, kind }) => dataset === key && kind === 'TYPE_CHANGED');
    const hasOtherTypes = simulated.role !== 'changed' || tables.some(isRetyped);
    return (answer?.typing?.problems ?? []).filter(
      ({ message, isCertain }) => !old.has(message) && (isCertain || hasOtherTypes),
    );
  }

  /** Reports an input that has been removed, and one with no schema from which the SQL reads more than it did. */
  private async ofInput({ answer, previous }: AffectedRun, input: Dataset, output: Dataset): Promise<DraftRemark[]> {
    const { reader, builder } = this;
    const reads = `${output.state.name} reads ${input.state.name}`;
    if (!isLiveThen(input)) {
      return [await builder.on(output, 'UNKNOWN_COLUMN', 'FAIL', `${reads}, which has been removed.`)];
    }
    const columns = await reader.columnsOf(input);
    if (input.key === output.key || columns.some(({ state }) => state.shapes.length > 0)) return [];
    const isKnown = [input, ...columns].every(({ state }) => state.since < this.start);
    return isKnown && answer && previous
      ? []
      : [await builder.on(output, 'BLIND', 'UNKNOWN', `${reads}, whose columns are not known.`)];
  }
}
