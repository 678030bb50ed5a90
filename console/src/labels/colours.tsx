import { createContext, type ReactNode, useContext, useMemo } from 'react';
import { TagsDocument } from '../api/generated';
import { useRead } from '../api/queries';

/** The stylesheet has this many, as `hue-0` and on. */
const HUES = 8;

export type HueOf = (tag: string) => string;

/** Tiers, terms and the like are tags too. Most assets have some, so colour would drown the others. */
export function isVocabulary(tag: string): boolean {
  return /^(?:tier|term|retention|purpose|domain):/.test(tag);
}

/** Those with a colour first. */
export function inOrder<Tag extends { name: string }>(tags: readonly Tag[]): Tag[] {
  return tags.toSorted((a, b) => Number(isVocabulary(a.name)) - Number(isVocabulary(b.name)));
}

function preferredHue(tag: string): number {
  return [...new TextEncoder().encode(tag)].reduce((hash, byte) => (hash * 31 + byte) % 65_521, 0) % HUES;
}

/** A tag's colour follows from its name, unless another has taken that one and one is still free. */
function assignHues(tags: readonly string[]): HueOf {
  const hues = new Map([['pii', 0]]);
  for (const tag of tags.filter((name) => !isVocabulary(name) && !hues.has(name)).slice(0, HUES - 1)) {
    const taken = new Set(hues.values());
    let hue = preferredHue(tag);
    while (taken.has(hue)) hue = (hue + 1) % HUES;
    hues.set(tag, hue);
  }
  return (tag) => (isVocabulary(tag) ? 'hue-none' : `hue-${hues.get(tag) ?? preferredHue(tag)}`);
}

export const HueContext = createContext(assignHues([]));

export function TagColours({ children }: { children: ReactNode }): ReactNode {
  const { data } = useRead(TagsDocument, {});
  const hueOf = useMemo(() => assignHues(data?.tags.map(({ name }) => name) ?? []), [data]);
  return <HueContext.Provider value={hueOf}>{children}</HueContext.Provider>;
}

/** Gives the class that sets `--hue` for a tag. */
export function useHueOf(): HueOf {
  return useContext(HueContext);
}
