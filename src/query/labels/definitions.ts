// What stewards have said of tags and owners themselves.
import { unique } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { type Dated, type Micros, valueAt } from '../../base/time.js';
import { CARRIES, retained } from '../../model/facts/reports.js';
import type { EdgeType } from '../../model/graph/state.js';
import { defaultTag, type OwnerDefinition, type TagDefinition, type TagFlow } from '../../model/labels/definitions.js';
import { asPossible, type Label, labelOf, nameOf, sortOf } from '../../model/labels/labels.js';
import type { Records } from '../../store/documents/records.js';

interface Definitions {
  tag: TagDefinition;
  owner: OwnerDefinition;
}

function historyOf<K extends keyof Definitions>(
  records: Records,
  kind: K,
): Promise<[string, Dated<Definitions[K]>[]][]> {
  return records.open(keyOf('definitions', kind), () => []);
}

export async function define<K extends keyof Definitions>(
  records: Records,
  kind: K,
  value: Definitions[K],
  at: Micros,
): Promise<void> {
  const history = await historyOf(records, kind);
  const known = history.find(([name]) => name === value.name);
  if (known) known[1].push({ at, value });
  else history.push([value.name, [{ at, value }]]);
  records.put(keyOf('definitions', kind), history);
}

export async function definitionsAt<K extends keyof Definitions>(
  records: Records,
  kind: K,
  at: Micros,
): Promise<Map<string, Definitions[K]>> {
  const definitions = new Map<string, Definitions[K]>();
  for (const [name, values] of await historyOf(records, kind)) {
    const value = valueAt(values, at);
    if (value) definitions.set(name, value);
  }
  return definitions;
}

/** A tag's definition at a time, and when it was given. */
export async function datedTag(records: Records, name: string, at: Micros): Promise<Dated<TagDefinition> | undefined> {
  return (await historyOf(records, 'tag')).find(([tag]) => tag === name)?.[1].findLast((dated) => dated.at <= at);
}

/** True once any tag has had `retained: true`. Until then, the graph has no edges that only such a tag crosses. */
export async function hasRetained(records: Records): Promise<boolean> {
  return (await historyOf(records, 'tag')).some(([, values]) => values.some(({ value }) => value.retained));
}

/** How a label travels. `crosses` is bits of CARRIES. */
export interface Route {
  upstream: boolean;
  crosses: number;
}

/** Every value that an edge's `carries` can have, the commonest first. */
const ALL_CARRIES = [0, CARRIES.indirect]
  .flatMap((indirect) => [0, CARRIES.masked | CARRIES.pseudonym, CARRIES.masked].map((masked) => indirect | masked))
  .flatMap((others) => [CARRIES.values | CARRIES.copy, CARRIES.values, 0].map((values) => others | values))
  .flatMap((carries) => [carries, retained(carries)])
  .concat(CARRIES.presumed, CARRIES.certainOnly);

/** What the edges between a dataset and its columns carry. Every label that travels at all crosses them. */
export const WITHIN_DATASET: number = CARRIES.values | CARRIES.copy;

/** Every value of an edge's `carries` that has one of these bits. Cypher has no bitwise test. */
export function carriesMatching(crosses: number): number[] {
  return unique(ALL_CARRIES.filter((carries) => carries & crosses));
}

/** The types of the column edges that a label may cross. */
export function edgeTypesOf(crosses: number): EdgeType[] {
  return crosses & CARRIES.retained ? ['FEEDS', 'RETAINS'] : ['FEEDS'];
}

/** The rules of all labels at one time. */
export class PropagationRules {
  constructor(readonly tags: Map<string, TagDefinition>) {}

  static async at(records: Records, at: Micros): Promise<PropagationRules> {
    return new PropagationRules(await definitionsAt(records, 'tag', at));
  }

  tagsThatFlow(...flows: TagFlow[]): string[] {
    return [...this.tags.values()].filter(({ flow }) => flows.includes(flow)).map(({ name }) => name);
  }

  /** Each tag that has a masked form, with that form. */
  get forms(): [tag: Label, form: Label][] {
    return [...this.tags.values()].flatMap(({ name, maskedAs }): [Label, Label][] =>
      maskedAs === undefined ? [] : [[labelOf('tag', name), labelOf('tag', maskedAs)]],
    );
  }

  isForm(label: Label): boolean {
    return sortOf(label) !== 'owner' && this.tags.get(nameOf(label))?.maskedFrom !== undefined;
  }

  /** The edges at which a tag becomes this form, as bits of CARRIES. */
  maskingOf(form: Label): number {
    return this.routeOf(form).crosses & (CARRIES.pseudonym | retained(CARRIES.pseudonym));
  }

  /** The doubts past which a certain tag is possible, as bits of CARRIES. */
  doubtsCrossedBy(tag: Label): number {
    const { crosses } = this.routeOf(tag);
    return crosses === 0 ? 0 : crosses | CARRIES.certainOnly;
  }

  /** What arrives at the far end of an edge when the near end has a label: itself, its masked form, both or neither. */
  across(label: Label, carries: number, isDoubt: boolean): Label[] {
    const [sort, { crosses }] = [sortOf(label), this.routeOf(label)];
    if (sort === 'owner') return !isDoubt && carries & crosses ? [label] : [];
    const arriving = carries & (isDoubt && sort === 'tag' ? this.doubtsCrossedBy(label) : crosses) ? [label] : [];
    const form = this.tags.get(nameOf(label))?.maskedAs;
    if (form !== undefined && carries & this.maskingOf(labelOf('tag', form))) arriving.push(labelOf(sort, form));
    return isDoubt ? arriving.map(asPossible) : arriving;
  }

  /** The tags that become this one past a mask. */
  unmasked(label: Label): Label[] {
    return this.forms.filter(([, form]) => form === label).map(([tag]) => tag);
  }

  get anyFlowsUpstream(): boolean {
    return this.tagsThatFlow('UPSTREAM').length > 0;
  }

  /** The bits of CARRIES that any label crosses when it comes from this side. */
  crossedFrom(side: 'UPSTREAM' | 'DOWNSTREAM'): number {
    const labels = [labelOf('owner', ''), ...['', ...this.tags.keys()].map((tag) => labelOf('tag', tag))];
    const routes = labels
      .map((label) => this.routeOf(label))
      .filter(({ upstream }) => upstream === (side === 'DOWNSTREAM'));
    return routes.reduce((bits, { crosses }) => bits | crosses, 0);
  }

  routeOf(label: Label): Route {
    if (sortOf(label) === 'owner') return { upstream: false, crosses: CARRIES.values | CARRIES.masked };
    const tag = this.tags.get(nameOf(label)) ?? defaultTag(label);
    const crosses =
      (tag.copiesOnly ? CARRIES.copy : CARRIES.values) |
      (tag.crossesMasking ? CARRIES.masked : 0) |
      (tag.crossesIndirect ? CARRIES.indirect : 0) |
      (tag.maskedFrom ? CARRIES.pseudonym : 0);
    const withOldRows =
      tag.retained === false || tag.copiesOnly
        ? crosses
        : crosses | retained(crosses) | (tag.retained ? CARRIES.presumed : 0);
    return { upstream: tag.flow === 'UPSTREAM', crosses: tag.flow === 'NONE' ? 0 : withOldRows };
  }
}
