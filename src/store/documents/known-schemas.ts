// A table gains readers all the time, and most only see what others have seen. It need not be derived again for them.
import { by, mapAll, uniqueBy } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { Field } from '../../model/facts/reports.js';
import type { Contents } from './contents.js';
import type { Point } from './timeline.js';

/** Some schemas that a source of a dataset began with, each with the first time that one did. */
export type KnownSchemas = [digest: string, since: Stamp][];

const MOST = 4;

export function knownSchemasAmong(firstReports: readonly Point[]): KnownSchemas {
  const distinct = uniqueBy(firstReports.toSorted(by(({ stamp }) => stamp)), ({ value }) => value);
  return distinct.slice(-MOST).map(({ value, stamp }) => [value, stamp]);
}

/** True if a source's reports are one, made at this stamp, of a schema that another had begun with before. */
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
