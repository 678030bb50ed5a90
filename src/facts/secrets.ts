import { isObject, type JsonObject } from './json.js';

export const REDACTED = '[redacted]';

const CREDENTIAL_WORDS =
  'password|passwd|passphrase|pwd|secret|token|credentials?|authorization|cookie|' +
  '(?:api|access|account|private|secret|session|encryption|signing)[-_. ]?key';
const CREDENTIAL_KEY = new RegExp(`(?:${CREDENTIAL_WORDS}|jaas\\.config)$|fs\\.azure\\.(?:account\\.key|sas)\\.`, 'i');
const ENVIRONMENT_KEY = /^(?:env|environ|env[-_]?vars|environment(?:[-_]?(?:variables|properties))?)$/i;
const ENVIRONMENT_SETTING = /^spark\..*env\./i;
/** Their keys are column names, and a column may well be called `password`. */
const KEYED_BY_COLUMN = new Set(['fields', 'columns', 'columnMetrics']);

const URL_PASSWORD = /(:\/\/[^\s/:@"']*:)[^\s/"']+@/g;
const ORACLE_PASSWORD = /(jdbc:oracle:\w+:[^\s/@]+\/)[^\s@]+@/gi;
const URL_PARAMETER = new RegExp(`([?&;][\\w.-]{0,40}(?:${CREDENTIAL_WORDS}|sig|signature)=)[^\\s&;"']+`, 'gi');

/** Removes passwords from the URLs in a text. Half a surrogate pair, which has no canonical form, becomes U+FFFD. */
export function scrubText(text: string): string {
  let clean = text.toWellFormed();
  if (clean.includes('@'))
    clean = clean.replace(URL_PASSWORD, `$1${REDACTED}@`).replace(ORACLE_PASSWORD, `$1${REDACTED}@`);
  return clean.includes('=') ? clean.replace(URL_PARAMETER, `$1${REDACTED}`) : clean;
}

export function mapObject(object: JsonObject, map: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key.toWellFormed(), map(value, key)]));
}

/** Keeps the shape and the names, so that a reader can still see what was set. */
function blank(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(blank);
  if (!isObject(value)) return typeof value === 'string' || typeof value === 'number' ? REDACTED : value;
  const keepsText = (key: string): boolean =>
    /^_(?:producer|schemaURL)$/.test(key) || (key === 'name' && 'value' in value);
  return mapObject(value, (member, key) => (keepsText(key) ? scrub(member) : blank(member)));
}

function namesCredential({ name, key }: JsonObject): boolean {
  return [name, key].some((label) => typeof label === 'string' && CREDENTIAL_KEY.test(label));
}

function isSecret(key: string, value: unknown): boolean {
  // `environment: "prod"` is a label, not a set of variables.
  if (ENVIRONMENT_KEY.test(key)) return typeof value === 'object';
  return CREDENTIAL_KEY.test(key) || ENVIRONMENT_SETTING.test(key);
}

/** A copy of a JSON value without its secrets. `under` is the key that it was found under. */
export function scrub(value: unknown, under: string = ''): unknown {
  if (typeof value === 'string') return scrubText(value);
  if (Array.isArray(value)) return value.map((item) => scrub(item, under));
  if (!isObject(value)) return value;
  // A tag called `secret` classifies data, and is none itself.
  const secretPair = under !== 'tags' && 'value' in value && namesCredential(value);
  return mapObject(value, (member, key) => {
    if (KEYED_BY_COLUMN.has(under) && isObject(member)) return scrub(member);
    return secretPair && key === 'value' ? blank(member) : scrubMember(member, key);
  });
}

export function scrubMember(value: unknown, key: string): unknown {
  return isSecret(key, value) ? blank(value) : scrub(value, key);
}
