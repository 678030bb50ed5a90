// The rules that format 1 had for a whole event. `redaction/` builds on them, and uses them to spot older repeats.
import { by } from '../../base/collections.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { memoised } from '../../base/memo.js';
import { CREDENTIAL_WORDS, REDACTED, scrubText } from './secret-text.js';

export { scrubText };

const CREDENTIAL_KEY = new RegExp(
  [
    `(?:${CREDENTIAL_WORDS})(?:[-_.]?(?:content|value|pem))?$`,
    String.raw`(?:secrets|passwords|keyfile_(?:dict|json)|jaas\.config|auth\.user\.info)$`,
    // Hadoop's Azure settings end in the name of an account.
    String.raw`fs\.azure\.(?:account\.key|account\.oauth2\.client\.secret|sas)\.`,
  ].join('|'),
  'i',
);
const ENVIRONMENT_KEY = /^(?:env|environ|env[-_]?vars|environment(?:[-_]?(?:variables|properties))?)$/i;
const ENVIRONMENT_SETTING = /^spark\..*env\./i;
/** The keys under these members are column names, and a column may well be called `password`. */
export const KEYED_BY_COLUMN = new Set(['fields', 'columns', 'columnMetrics']);

/** This is listed among environment variables, but is the only name that tells Databricks notebooks apart. */
export const NOTEBOOK_PATH = 'spark.databricks.notebook.path';

/** Maps the members of an object, and scrubs its keys. It is copied only if that changes anything. */
export function mapObject(object: JsonObject, map: (value: unknown, key: string) => unknown): JsonObject {
  const keys = Object.keys(object);
  const values = keys.map((key) => map(object[key], key));
  if (keys.every((key, index) => values[index] === object[key] && scrubText(key) === key)) return object;
  const entries = keys.map((key, index) => [scrubText(key), values[index], key] as const);
  // Scrubbing can make two keys one. Which of them stays must not depend on the order that they were sent in.
  if (entries.some(([clean, , key]) => clean !== key)) entries.sort(by(([, , key]) => key));
  return Object.fromEntries(entries);
}

/** Keeps the shape and the names, so that a reader can still see what was set. The rules of format 1 had no `keptKey`. */
export function blank(value: unknown, keptKey: string | null = NOTEBOOK_PATH): unknown {
  if (Array.isArray(value)) return value.map((item) => blank(item, keptKey));
  if (!isObject(value)) return typeof value === 'string' || typeof value === 'number' ? REDACTED : value;
  const keepsText = (key: string): boolean =>
    /^_(?:producer|schemaURL)$/.test(key) || key === keptKey || (key === 'name' && 'value' in value);
  return mapObject(value, (member, key) => (keepsText(key) ? scrub(member) : blank(member, keptKey)));
}

const isSecretName = memoised((name) => CREDENTIAL_KEY.test(name) || ENVIRONMENT_SETTING.test(name));
const isEnvironment = memoised((key) => ENVIRONMENT_KEY.test(key));

export function namesCredential({ name, key }: JsonObject): boolean {
  return [name, key].some((label) => typeof label === 'string' && isSecretName(label));
}

export function isSecret(key: string, value: unknown): boolean {
  // `environment: "prod"` is a label, not a set of variables.
  if (isEnvironment(key)) return typeof value === 'string' ? /^[{[]|=/.test(value) : typeof value === 'object';
  return isSecretName(key);
}

const isPlainKey = memoised((key) => scrubText(key) === key && !isSecretName(key) && !isEnvironment(key));

/** A fast check, without allocation, that a value has no secret. False only means that a closer look is needed. */
function isPlain(value: unknown): boolean {
  if (typeof value === 'string') return scrubText(value) === value;
  if (Array.isArray(value)) return value.every(isPlain);
  if (!isObject(value)) return true;
  for (const key in value) if (key === 'value' || !isPlainKey(key) || !isPlain(value[key])) return false;
  return true;
}

/** A JSON value without its secrets. `under` is the key that it was found under. */
export function scrub(value: unknown, under: string = ''): unknown {
  if (typeof value === 'string') return scrubText(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => scrub(item, under));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isObject(value)) return value;
  // A tag called `secret` classifies data, and is none itself.
  const secretPair = under !== 'tags' && 'value' in value && namesCredential(value);
  return mapObject(value, (member, key) => {
    if (KEYED_BY_COLUMN.has(under) && isObject(member)) return scrub(member);
    return secretPair && key === 'value' ? blank(member, null) : scrubMember(member, key);
  });
}

/** As `scrubMember`, with a fast path, since a facet seldom has any secret. */
export function scrubFacet(value: unknown, key: string): unknown {
  return isPlainKey(key) && isPlain(value) ? value : scrubMember(value, key);
}

export function scrubMember(value: unknown, key: string): unknown {
  return isSecret(key, value) ? blank(value, null) : scrub(value, key);
}
