// Keeps the history of the labels that policies assign by pattern. Patterns are matched when an asset is derived.
import { isDefined } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { FOREVER, type Period } from '../../base/time.js';
import { canonical } from '../../model/facts/content.js';
import type { Name } from '../../model/facts/reports.js';
import type { Authorship, Declaration } from '../../model/graph/state.js';
import type { SubjectKind } from '../../model/identity/naming.js';
import { type Assignment, matcherFor } from '../../model/policy/assignments.js';
import type { Records } from '../../store/documents/records.js';

interface AssignmentPeriod extends Period {
  assignment: Assignment;
  authorship: Authorship;
}

const KEY = keyOf('assignments');

/** Returns what policies have ever declared on a dataset or job, or on a column of it. */
export async function assignedTo(
  records: Records,
  kind: SubjectKind,
  names: readonly Name[],
): Promise<(column?: string) => Declaration[]> {
  const bearing = ((await records.get<AssignmentPeriod[]>(KEY)) ?? [])
    .map((period) => {
      const matches = matcherFor(period.assignment, kind, names);
      return matches && { ...period, matches };
    })
    .filter(isDefined);
  return (column) =>
    bearing
      .filter(({ matches }) => matches(column))
      .map(({ assignment: { kind: sort, name, role }, authorship, since, until }) => ({
        ...authorship,
        kind: sort,
        name,
        role,
        since,
        until,
      }));
}

/** Replaces the assignments that are in force. Returns the assignments that began or ended. */
export async function reassign(
  records: Records,
  wanted: readonly Assignment[],
  authorship: Authorship,
): Promise<Assignment[]> {
  const history = await records.open<AssignmentPeriod[]>(KEY, () => []);
  const fresh = new Map(wanted.map((assignment) => [canonical(assignment), assignment]));
  const ended = history.filter(({ assignment, until }) => until === FOREVER && !fresh.delete(canonical(assignment)));
  for (const period of ended) period.until = authorship.at;
  for (const assignment of fresh.values()) {
    history.push({ assignment, authorship, since: authorship.at, until: FOREVER });
  }
  records.put(KEY, history);
  return [...ended.map(({ assignment }) => assignment), ...fresh.values()];
}
