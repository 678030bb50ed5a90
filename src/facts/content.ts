import { KEY_LENGTH, sha256, shortDigest } from '../common/digest.js';

/** A JSON value that is stored once, under the digest of its text. */
export class Content<T = unknown> {
  readonly text: string;
  readonly digest: string;

  constructor(readonly value: T) {
    this.text = canonical(value);
    this.digest = shortDigest(this.text);
  }
}

// Canonical JSON escapes every control character, so a raw one can only be this mark.
const MARK = '\u0001';
const REFERENCE = new RegExp(`${MARK}(.{${KEY_LENGTH}})`, 'g');

/** The RFC 8785 form of a JSON value. */
export function canonical(value: unknown, writePart: (part: Content) => string = (part) => part.text): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof Content) return writePart(value);
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item ?? null, writePart)).join(',')}]`;
  const members: string[] = [];
  for (const key of Object.keys(value).toSorted()) {
    const member: unknown = value[key as keyof typeof value];
    if (member !== undefined) members.push(`${JSON.stringify(key)}:${canonical(member, writePart)}`);
  }
  return `{${members.join(',')}}`;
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

export function fillTemplate(template: string, textOf: (digest: string) => string): string {
  return template.replace(REFERENCE, (_, digest: string) => textOf(digest));
}
