// Checks that commands share. Each takes the path of its argument, so that a refusal can name it.

import { mapAll, unique } from '../base/collections.js';
import { Refusal, type UserError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { scrubText } from '../model/facts/secrets.js';
import { displayName } from '../model/graph/target.js';
import { tagName } from '../model/labels/labels.js';
import { dottedName, suggestionsFor } from '../query/catalog/lookup.js';
import { type AssetRef, type FoundAsset, findAll, namedIn } from '../query/reader/find.js';
import { NOW } from '../query/reader/moment.js';
import type { Reader } from '../query/reader/reader.js';

const MOST_SUGGESTED = 10;

function checkLength(size: number, limit: number, unit: string, field: string[]): void {
  if (size > limit) {
    throw Refusal.of('INVALID', field, `${field.join('.')} has ${size} ${unit}; the limit is ${limit}.`);
  }
}

export function checkList<T>(items: readonly T[], limit: number, field: string[]): readonly T[] {
  if (items.length === 0) throw Refusal.of('INVALID', field, `${field.join('.')} is empty.`);
  checkLength(items.length, limit, 'items', field);
  return items;
}

export function optionalText(
  text: string | null | undefined,
  field: string[],
  limit: number = LIMITS.textLength,
): string | undefined {
  checkLength(text?.length ?? 0, limit, 'characters', field);
  return text?.trim() ? scrubText(text) : undefined;
}

export function filledText(text: string, field: string[], limit?: number): string {
  const filled = optionalText(text, field, limit);
  if (filled === undefined) throw Refusal.of('INVALID', field, `${field.join('.')} is blank.`);
  return filled;
}

/** The name of a key or a webhook, which must be safe in a header, a log and a shell. */
export function handle(name: string, field: string[]): string {
  if (/^[a-z\d][\w.@-]{0,99}$/i.test(name)) return name;
  throw Refusal.of(
    'INVALID',
    field,
    'A name has up to 100 letters, digits and . _ @ -, and starts with a letter or digit.',
  );
}

export function labelName(sort: 'tag' | 'owner', given: string, field: string[]): string {
  const name = filledText(given, field, LIMITS.labelLength);
  return sort === 'tag' ? tagName(name) : name.trim();
}

export function labelNames(sort: 'tag' | 'owner', given: readonly string[]): string[] {
  const field = `${sort}s`;
  return unique(
    checkList(given, LIMITS.labelsPerCommand, [field]).map((name, index) =>
      labelName(sort, name, [field, String(index)]),
    ),
  );
}

async function unknown(reader: Reader, ref: AssetRef, field: string[], suggest: boolean): Promise<UserError> {
  const named = namedIn(ref);
  if (!named) {
    return { code: 'NOT_FOUND', field, message: `No dataset, column or job has the id ${JSON.stringify(ref.id)}.` };
  }
  const kind = named.column === undefined ? named.kind : 'column';
  const name = displayName(named);
  const [near] = suggest
    ? await suggestionsFor(reader, { name, kinds: [kind.toUpperCase() as Uppercase<typeof kind>] })
    : [];
  const hint = near ? ` Did you mean ${dottedName(near)} in ${near.container.namespace}?` : '';
  return { code: 'NOT_FOUND', field, message: `There is no ${kind} ${name} in ${named.namespace}.${hint}` };
}

export async function known(reader: Reader, ref: AssetRef, field: string[]): Promise<FoundAsset> {
  const [found] = await findAll(reader, ref, NOW);
  if (!found) throw new Refusal([await unknown(reader, ref, field, true)]);
  return found;
}

/** Names every reference that is unknown, not only the first. */
export async function allKnown(
  reader: Reader,
  refs: readonly AssetRef[],
): Promise<(FoundAsset & { field: string[] })[]> {
  const results = await mapAll(
    checkList(refs, LIMITS.assetsPerCommand, ['assets']).entries(),
    async ([index, ref]) => ({
      ref,
      field: ['assets', String(index)],
      found: await findAll(reader, ref, NOW),
    }),
  );
  const missing = results.filter(({ found }) => found.length === 0);
  if (missing.length > 0) {
    throw new Refusal(
      await mapAll(missing.entries(), ([index, { ref, field }]) => unknown(reader, ref, field, index < MOST_SUGGESTED)),
    );
  }
  return results.flatMap(({ found, field }) => found.map((each) => ({ ...each, field })));
}
