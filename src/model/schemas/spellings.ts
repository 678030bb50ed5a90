import { getOrAdd, groupBy } from '../../base/collections.js';

const QUOTED_PART = /(?<=^|\.)(?:"([^"]+)"|`([^`]+)`)(?=\.|$)/g;

/** Without the quotes that some connectors keep around a whole part of a dotted name. */
export function unquoted(name: string): string {
  return name.includes('"') || name.includes('`') ? name.replace(QUOTED_PART, '$1$2') : name;
}

export function fold(spelling: string): string {
  return unquoted(spelling).toLowerCase();
}

/** The folded name of the top-level column that a path lies in. */
export function rootOf(path: string): string {
  return fold(path).split('.')[0] as string;
}

/** True for a column itself in any spelling, and for a field of it. */
export function isPathWithin(path: string, outer: string): boolean {
  return `${fold(path)}.`.startsWith(`${fold(outer)}.`);
}

/** Which columns a spelling means. Letter case and quotes tell columns apart only where one schema lists both. */
export class Spellings {
  private readonly twins = new Map<string, Set<string>>();

  /** Each list holds the column names of one schema. */
  constructor(schemas: Iterable<readonly string[]>) {
    for (const names of schemas) this.add(names);
  }

  /** Takes in one more schema. True if that changes what some spelling means. */
  add(names: readonly string[]): boolean {
    const twins = [...groupBy(names, fold).values()].filter(({ length }) => length > 1).flat();
    const unknown = twins.filter((spelling) => !this.twins.get(fold(spelling))?.has(spelling));
    for (const spelling of unknown) getOrAdd(this.twins, fold(spelling), () => new Set()).add(spelling);
    return unknown.length > 0;
  }

  isTwin(spelling: string): boolean {
    return this.twins.has(fold(spelling));
  }

  /** The ids of the columns: the folded name or, for twins, the exact one. A third spelling means all twins. */
  idsOf(spelling: string): string[] {
    const twins = this.twins.get(fold(spelling));
    if (!twins) return [fold(spelling)];
    const exact = [spelling, unquoted(spelling)].find((one) => twins.has(one));
    return exact === undefined ? [...twins].sort() : [exact];
  }
}

/** As `Spellings.idsOf`, for columns that have been derived. */
export function columnFinder<C extends { name: string }>(columns: readonly C[]): (spelling: string) => C[] {
  const byFold = groupBy(columns, ({ name }) => fold(name));
  return (spelling) => {
    const matches = byFold.get(fold(spelling)) ?? [];
    const exact =
      matches.find(({ name }) => name === spelling) ?? matches.find(({ name }) => name === unquoted(spelling));
    return exact ? [exact] : matches;
  };
}
