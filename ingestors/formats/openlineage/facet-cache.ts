// Most facets repeat from run to run, and removing a facet's secrets costs far more than looking it up.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { shortDigest } from '../../../src/base/digest.js';
import { isObject, parseJson } from '../../../src/base/json.js';
import { Content } from '../../../src/model/facts/content.js';

export interface ReadFacet<R> {
  content: Content;
  /** The content under the redaction rules of store format 1, if that differs. */
  former?: Content;
  deleted?: boolean;
  meaning?: Partial<R>;
  problem?: string;
  /** One for each part of the facet that was skipped. */
  warnings?: string[];
}

interface Cached {
  context: string;
  read: ReadFacet<object>;
}

const RECENT_CHARACTERS = 48_000_000;
/** Facets that drop out of `recent` are compressed to a tenth, so this holds the lineage of two million columns. */
const COMPRESSED_BYTES = 128_000_000;
const OVERHEAD = 400;
/** A shorter facet is quicker to read again than to decompress. */
const MIN_COMPRESSED_LENGTH = 3000;

const compressed = new LRUCache<string, Buffer>({
  maxSize: COMPRESSED_BYTES,
  sizeCalculation: ({ length }) => length + OVERHEAD,
});
const recent = new LRUCache<string, Cached>({
  maxSize: RECENT_CHARACTERS,
  sizeCalculation: ({ read }) => read.content.text.length + OVERHEAD,
  dispose(cached, id) {
    if (cached.read.content.text.length >= MIN_COMPRESSED_LENGTH && !compressed.has(id)) {
      compressed.set(id, compress(cached));
    }
  },
});

export function compress(cached: Cached): Buffer {
  // A copy, since zlib's result holds on to a far larger buffer.
  return Buffer.from(deflateRawSync(JSON.stringify(cached), { level: 1 }));
}

export function decompress(bytes: Buffer): Cached {
  return JSON.parse(inflateRawSync(bytes).toString(), (_, value: unknown) =>
    isObject(value) && typeof value.digest === 'string' ? new Content(undefined, value.text as string) : value,
  ) as Cached;
}

function lookUp(id: string): Cached | undefined {
  const bytes = recent.has(id) ? undefined : compressed.get(id);
  if (bytes) recent.set(id, decompress(bytes));
  return recent.get(id);
}

/** A facet as the text that was sent. It is parsed only if the cache lacks it. */
export class SentFacet {
  readonly id: string;

  constructor(
    private readonly text: string,
    private value?: unknown,
  ) {
    this.id = shortDigest(text);
  }

  /** Throws if the text is not JSON. */
  check(): void {
    if (!recent.has(this.id) && !compressed.has(this.id)) this.value = parseJson(this.text);
  }

  /** Gives the value, and lets go of it, so that a batch does not keep all its facets parsed. */
  take(): unknown {
    const { value = parseJson(this.text) } = this;
    this.value = undefined;
    return value;
  }
}

/** Calls `read` unless an equal facet was read in the same `context`, which names all else that the result depends on. */
export function readCached<R>(sent: unknown, context: string, read: (value: unknown) => ReadFacet<R>): ReadFacet<R> {
  const facet = sent instanceof SentFacet ? sent : new SentFacet(JSON.stringify(sent), sent);
  const cached = lookUp(facet.id);
  if (cached?.context === context) return cached.read;
  const fresh = read(facet.take());
  recent.set(facet.id, { context, read: fresh });
  return fresh;
}
