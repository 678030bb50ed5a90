// A table gains readers all the time, and most report a schema that is known already. Remembering a few schemas saves
// deriving the table again for each of them.
import { by, mapAll, uniqueBy } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { Field } from '../../model/facts/reports.js';
import type { Contents } from './contents.js';
import type { Point } from './timeline.js';

/** The first schemas that a dataset's sources reported, each with the earliest time that it was reported. */
export type KnownSchemas = [digest: string, since: Stamp][];

const MOST = 4;

export function knownSchemasAmong(firstReports: readonly Point[]): KnownSchemas {
  const distinct = uniqueBy(firstReports.toSorted(by(({ stamp }) => stamp)), ({ value }) => value);
  return distinct.slice(-MOST).map(({ value, stamp }) => [value, stamp]);
}

/** True if a source has reported just once, at this stamp, and gave a schema that another source gave earlier. */
export function isKnownReport(familiar: KnownSchemas, reports: readonly Point[], stamp: Stamp): boolean {
  const [only] = reports;
  if (reports.length !== 1 || only?.stamp !== stamp) return false;
  return familiar.some(([digest, since]) => digest === only.value && since < stamp);
}

/** True if a schema had listed all of these columns by a time. */
export async function wereListed(
  contents: Contents,
  familiar: KnownSchemas,
  spellings: readonly string[],
  at: Micros,
): Promise<boolean> {
  const schemas = await mapAll(
    familiar.filter(([, since]) => timeOf(since) <= at),
    ([digest]) => contents.get<Field[]>(digest),
  );
  const listed = new Set(schemas.flat().map(({ name }) => name));
  return spellings.every((spelling) => listed.has(spelling));
}
