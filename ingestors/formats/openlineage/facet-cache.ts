// Most facets repeat from run to run, and cleaning one costs far more than recognising it.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { shortDigest } from '../../../src/base/digest.js';
import { isObject } from '../../../src/base/json.js';
import { Content } from '../../../src/model/facts/content.js';

export interface ReadFacet<R> {
  content: Content;
  /** What the former rules for secrets would have left, if that is something else. */
  former?: Content;
  deleted?: boolean;
  meaning?: Partial<R>;
  problem?: string;
  /** Of the parts that were skipped. */
  warnings?: string[];
}

interface Known {
  context: string;
  read: ReadFacet<object>;
}

const RECENT_CHARACTERS = 48_000_000;
/** Outside the heap. A facet shrinks to a tenth, so this holds the lineage of some two million columns. */
const PACKED_BYTES = 128_000_000;
const OVERHEAD = 400;
/** A shorter facet is quicker to read again than to unpack. */
const SHORTEST_PACKED = 3000;

const packed = new LRUCache<string, Buffer>({
  maxSize: PACKED_BYTES,
  sizeCalculation: ({ length }) => length + OVERHEAD,
});
const recent = new LRUCache<string, Known>({
  maxSize: RECENT_CHARACTERS,
  sizeCalculation: ({ read }) => read.content.text.length + OVERHEAD,
  dispose(known, id) {
    if (known.read.content.text.length >= SHORTEST_PACKED && !packed.has(id)) packed.set(id, pack(known));
  },
});

export function pack(known: Known): Buffer {
  // A copy, since zlib's result holds on to a far larger buffer.
  return Buffer.from(deflateRawSync(JSON.stringify(known), { level: 1 }));
}

export function unpack(bytes: Buffer): Known {
  return JSON.parse(inflateRawSync(bytes).toString(), (_, value: unknown) =>
    isObject(value) && typeof value.digest === 'string' ? new Content(undefined, value.text as string) : value,
  ) as Known;
}

function knownAs(id: string): Known | undefined {
  const bytes = recent.has(id) ? undefined : packed.get(id);
  if (bytes) recent.set(id, unpack(bytes));
  return recent.get(id);
}

/** Calls `read` unless an equal facet was read in the same `context`, which names all else that the result depends on. */
export function readCached<R>(facet: unknown, context: string, read: () => ReadFacet<R>): ReadFacet<R> {
  const id = shortDigest(JSON.stringify(facet));
  const known = knownAs(id);
  if (known?.context === context) return known.read;
  const fresh = read();
  recent.set(id, { context, read: fresh });
  return fresh;
}
