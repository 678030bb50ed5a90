import { KEY_LENGTH, sha256, shortDigest } from '../../base/digest.js';
import { memoised } from '../../base/memo.js';

/** A JSON value that is stored once, under the digest of its text. */
export class Content<T = unknown> {
  readonly digest: string;

  constructor(
    value: T,
    readonly text: string = canonical(value),
  ) {
    this.digest = shortDigest(text);
  }

  /** Parses the text on each call. Keeping only the text takes a third of the memory. */
  get value(): T {
    return JSON.parse(this.text) as T;
  }

  /** For a value whose keys always come in one order. Its plain JSON is several times quicker to make. */
  static built<T>(value: T): Content<T> {
    return new Content(value, JSON.stringify(value));
  }
}

// Canonical JSON escapes every control character, so a raw one can only be this mark.
const MARK = '\u0001';
const REFERENCE = new RegExp(`${MARK}(.{${KEY_LENGTH}})`, 'g');

const FEW_KEYS = 12;
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

function quoted(text: string): string {
  return NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text);
}

/** Caches all that comes before a member's value as one string, since joining strings is most of the work. */
const firstKey = memoised((key) => `{${JSON.stringify(key)}:`);
const laterKey = memoised((key) => `,${JSON.stringify(key)}:`);

/** Sorts few keys by insertion, since `sort` takes a kilobyte of scratch space however few they are. */
function sortedKeys(object: object): string[] {
  const keys = Object.keys(object);
  if (keys.length > FEW_KEYS) return keys.sort();
  for (let end = 1; end < keys.length; end += 1) {
    const key = keys[end] as string;
    let place = end;
    for (; place > 0 && (keys[place - 1] as string) > key; place -= 1) keys[place] = keys[place - 1] as string;
    keys[place] = key;
  }
  return keys;
}

/** The RFC 8785 form of a JSON value. */
export function canonical(value: unknown, writePart: (part: Content) => string = (part) => part.text): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof Content) return writePart(value);
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += `${text && ','}${canonical(item ?? null, writePart)}`;
    return `[${text}]`;
  }
  for (const key of sortedKeys(value)) {
    const member: unknown = value[key as keyof typeof value];
    if (member !== undefined) text += (text ? laterKey(key) : firstKey(key)) + canonical(member, writePart);
  }
  return text ? `${text}}` : '{}';
}

/** A fact's canonical text, with the parts that other facts may repeat cut out. */
export interface Payload {
  /** The SHA-256 of the whole text. */
  digest: string;
  template: string;
  parts: Content[];
  bytes: number;
}

/** Each `Content` inside the value becomes a part. */
export function payloadOf(value: unknown): Payload {
  const parts = new Map<string, Content>();
  const template = canonical(value, (part) => {
    parts.set(part.digest, part);
    return MARK + part.digest;
  });
  const text = fillTemplate(template, (digest) => (parts.get(digest) as Content).text);
  return { digest: sha256(text), template, parts: [...parts.values()], bytes: text.length };
}

export function partsOf(template: string): string[] {
  return [...template.matchAll(REFERENCE)].map(([, digest]) => digest as string);
}

/** `place` is where the part stands in the template. */
export function fillTemplate(template: string, textOf: (digest: string, place: number) => string): string {
  return template.replace(REFERENCE, (_, digest: string, place: number) => textOf(digest, place));
}
