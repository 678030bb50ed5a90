// Which SQL gives each table its columns and their types.
import { isUnknown, UNKNOWN } from '../../../ingestors/sql/typing/families.js';
import { by, difference, uniqueBy } from '../../base/collections.js';
import { tableKey } from '../../model/facts/listings.js';
import type { SqlAnswer, SqlColumn, Typing } from '../../model/facts/sql.js';
import type { AffectedRun } from './runs.js';
import type { Definition } from './schemas.js';

function faultsOf(answer: SqlAnswer | undefined): string[] {
  const missing = answer?.gaps.filter(({ kind }) => kind === 'UNKNOWN_COLUMN') ?? [];
  return [...missing, ...(answer?.typing?.problems.filter(({ isCertain }) => isCertain) ?? [])].map(
    ({ message }) => message,
  );
}

function knownTypes(typing: Typing | undefined): number {
  return typing?.tables.flatMap(({ columns }) => columns).filter(({ type = UNKNOWN }) => !isUnknown(type)).length ?? 0;
}

function definitionsBy(run: AffectedRun): Definition[] {
  // SQL that fails builds nothing, so its readers are not troubled with the types that it would give.
  const fails = difference(faultsOf(run.answer), faultsOf(run.previous)).length > 0;
  return (run.answer?.outputs ?? []).flatMap((output) => {
    const columnsIn = (typing: Typing | undefined): SqlColumn[] | undefined =>
      typing?.tables.find((table) => tableKey(table) === tableKey(output))?.columns;
    const before = columnsIn(run.previous?.typing);
    return output.defines ? { output, before, after: fails ? before : columnsIn(run.answer?.typing) } : [];
  });
}

/** One for each table. Several jobs may define it, as the branches of a model do, and would undo each other in each round. */
export function definitionsAmong(affected: readonly AffectedRun[]): Definition[] {
  const bestFirst = by<AffectedRun>(
    ({ simulated }) => Number(simulated.role !== 'changed'),
    ({ answer }) => -knownTypes(answer?.typing),
  );
  return uniqueBy(affected.toSorted(bestFirst).flatMap(definitionsBy), ({ output }) => tableKey(output));
}
