import { groupBy } from '../../src/common/collections.js';
import { stampOf } from '../../src/common/stamp.js';
import { InvalidInput } from '../../src/errors.js';
import { Content, payloadOf } from '../../src/facts/content.js';
import {
  describe,
  optionalText,
  readFields,
  readFilledText,
  readList,
  readObject,
  readText,
  readTime,
  refuse,
} from '../../src/facts/input.js';
import { checkDepth, isObject } from '../../src/facts/json.js';
import { EVENT_TYPES, type Observation, type Snapshot } from '../../src/facts/reports.js';
import { scrub } from '../../src/facts/secrets.js';

function readScope(complete: unknown): string | undefined {
  if (complete === undefined || complete === null || complete === false) return undefined;
  if (complete === true) return '';
  if (!isObject(complete)) return refuse('complete', 'an object such as {"prefix": "shop.public."}', complete);
  // A misspelt key would otherwise widen the scope to the whole namespace.
  const stray = Object.keys(complete).find((key) => key !== 'prefix');
  if (stray !== undefined) throw new InvalidInput(`complete takes only "prefix", but it has ${describe(stray)}.`);
  return readText(complete.prefix ?? '', 'complete.prefix');
}

/** Reads a schema snapshot. Unlike a facet, a malformed part refuses it whole: what it lacks is taken as removed. */
export function readSnapshot(sent: unknown, { force = false }: { force?: boolean } = {}): Observation {
  checkDepth(sent);
  const snapshot = readObject(scrub(sent), 'A snapshot');
  const time = readTime(snapshot.takenAt, 'takenAt');
  const source = readFilledText(snapshot.source, 'source');
  const namespace = readText(snapshot.namespace, 'namespace');
  const completePrefix = readScope(snapshot.complete);
  if (!Array.isArray(snapshot.datasets)) refuse('datasets', 'a list', snapshot.datasets);

  const datasets = readList(snapshot.datasets, 'datasets', (item, path): Snapshot['datasets'][number] => {
    const dataset = readObject(item, path);
    const fields = readFields(dataset.fields, `${path}.fields`);
    const name = readFilledText(dataset.name, `${path}.name`);
    const [description, kind] = [dataset.description, dataset.kind].map(optionalText);
    return {
      name,
      schema: fields.length > 0 ? new Content(fields) : undefined,
      description: description === undefined ? undefined : new Content(description),
      kind: kind === undefined ? undefined : new Content(kind.toUpperCase()),
    };
  });
  if (completePrefix !== undefined && datasets.length === 0 && !force) {
    throw new InvalidInput(
      'A complete snapshot with no datasets would remove all in its scope, and is usually a failed scan. Send it with force if it is right.',
    );
  }
  const warnings = [...groupBy(datasets, ({ name }) => name)]
    .filter(([, listed]) => listed.length > 1)
    .map(([name]) => `datasets lists ${describe(name)} more than once; the last one counts.`);

  // Each dataset is a part of its own, since most are the same as in the last scan.
  const payload = payloadOf({ ...snapshot, datasets: snapshot.datasets.map((dataset) => new Content(dataset)) });
  // After every event of the same instant: a scan sees what they did.
  const stamp = stampOf(time, EVENT_TYPES.length, payload.digest);
  return {
    kind: 'SNAPSHOT',
    payload,
    warnings,
    report: { type: 'snapshot', stamp, source, namespace, completePrefix, datasets },
  };
}
