// Tracks the columns that exist only because parsed lineage names them. A later parse can take such lineage back, and
// the column with it. A subject stores these columns in `cited`, and an output the names that have some in `citing`.
import { by, getOrAdd, groupBy } from '../../base/collections.js';
import { EARLIEST, type Micros } from '../../base/time.js';
import type { PackedLineage } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { columnFinder } from '../../model/schemas/spellings.js';
import { claimLogKeys } from '../../store/documents/claims.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';
import { ClaimLog } from '../lineage/claim-log.js';
import { nameColumns, summaryAt } from '../lineage/record-claims.js';
import type { Previews } from './schemas.js';

type Citations = Map<string, Micros>;

/**
 * By the key of a name: the columns that the reconciled claims of one log name, each from its first time. What was cited
 * before the claims changed still stands, so only the periods since then are read.
 */
async function citedBy(
  step: Step,
  scope: string,
  { key: output, citing }: DatasetSubject,
): Promise<Map<string, Citations>> {
  const changedAt = step.edgeNews.get(output)?.claims.get(scope)?.since ?? EARLIEST;
  const [log] = claimLogKeys(scope, output);
  const cited = new Map<string, Citations>();
  for (const name of citing?.[scope] ?? []) {
    const columns = (await step.dataset(name)).cited?.[log] ?? [];
    cited.set(name, new Map(columns.filter(([, since]) => since < changedAt)));
  }
  const periods = await (await ClaimLog.open(step, scope, output)).periods(changedAt);
  const claimed = periods.filter(({ kind }) => kind === 'columns').sort(by(({ since }) => since));
  for (const [value, [{ since }]] of groupBy(claimed, (period) => period.value)) {
    if (!(await summaryAt(step, value)).reconciled) continue;
    const cite = (name: string, column: string): void => {
      const columns = getOrAdd(cited, name, (): Citations => new Map());
      if (!columns.has(column)) columns.set(column, since);
    };
    const { sources, edges, targets } = await step.contents.get<PackedLineage>(value);
    for (const [source, from] of edges) cite(sources[source]?.key as string, from);
    for (const target of targets) cite(output, target);
  }
  return cited;
}

function withEntry<T>(
  entries: Record<string, T[]> | undefined,
  key: string,
  items: T[],
): Record<string, T[]> | undefined {
  const { [key]: _, ...others } = entries ?? {};
  if (items.length > 0) return { ...entries, [key]: items };
  return Object.keys(others).length > 0 ? others : undefined;
}

/** Updates the columns that exist because of one claim log, after its periods have changed. */
export async function updateCitedColumns(
  step: Step,
  previews: Previews,
  scope: string,
  output: DatasetSubject,
  cause: Cause,
): Promise<void> {
  const [log] = claimLogKeys(scope, output.key);
  const cited = await citedBy(step, scope, output);
  const citing: string[] = [];
  for (const name of cited.keys()) {
    const subject = await step.dataset(name);
    const find = columnFinder((await previews.ofName(name))?.columns ?? []);
    const wasListed = ([column, since]: [string, Micros]): boolean =>
      find(column).some(({ shapes: [first] }) => first !== undefined && first.at <= since);
    const columns = groupBy([...(cited.get(name) ?? [])].sort(by(([column]) => column)), wasListed);
    // Columns that a schema listed exist without the claim, so a table need not keep a list for each reader.
    for (const [since, listed] of groupBy(columns.get(true) ?? [], ([, at]) => at)) {
      const spellings = listed.map(([column]) => column);
      await nameColumns(step, subject, spellings, since, cause);
    }
    const unlisted = columns.get(false) ?? [];
    if (unlisted.length > 0) citing.push(name);
    if (JSON.stringify(subject.cited?.[log] ?? []) === JSON.stringify(unlisted)) continue;
    subject.cited = withEntry(subject.cited, log, unlisted);
    step.changed(subject, 'mention', cause);
  }
  step.update(output, { citing: withEntry(output.citing, scope, citing) });
}
