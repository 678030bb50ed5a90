// Most facets repeat from run to run, and cleaning one costs far more than recognising it.
import { LRUCache } from 'lru-cache';
import { shortDigest } from '../../src/common/digest.js';
import type { Content } from '../../src/facts/content.js';
import { parseJson } from '../../src/facts/json.js';

export interface ReadFacet<R> {
  content: Content;
  deleted?: boolean;
  meaning?: Partial<R>;
  problem?: string;
}

/** In characters of facets. What they mean takes about as much again. */
const CAPACITY = 48_000_000;

const recent = new LRUCache<string, { role: string; read: ReadFacet<object> }>({
  maxSize: CAPACITY,
  sizeCalculation: ({ read }) => read.content.text.length + 400,
});

/** A facet as the text that was sent. */
export class SentFacet {
  readonly id: string;
  #text: string;
  #value: unknown;

  constructor(text: string, value?: unknown) {
    this.id = shortDigest(text);
    this.#text = text;
    this.#value = value;
  }

  /** Throws if the text is not JSON. */
  check(): void {
    if (!recent.has(this.id)) this.#value = parseJson(this.#text);
  }

  /** `role` names all else that the result depends on. */
  recall<R>(role: string, read: (value: unknown) => ReadFacet<R>): ReadFacet<R> {
    const known = recent.get(this.id);
    if (known?.role === role) return known.read;
    const fresh = read(this.#value ?? parseJson(this.#text));
    this.#value = undefined;
    recent.set(this.id, { role, read: fresh });
    return fresh;
  }
}
