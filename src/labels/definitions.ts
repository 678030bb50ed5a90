// What stewards have said of tags and owners themselves.
import { keyOf } from '../common/digest.js';
import { type Dated, type Micros, valueAt } from '../common/time.js';
import { CARRIES } from '../facts/reports.js';
import type { Records } from '../store/records.js';
import { type Label, labelOf, nameOf, sortOf } from './labels.js';

export type TagFlow = 'DOWNSTREAM' | 'UPSTREAM' | 'NONE';

export interface TagDefinition {
  name: string;
  description?: string;
  flow: TagFlow;
  crossesMasking: boolean;
  crossesIndirect: boolean;
}

export interface OwnerDefinition {
  name: string;
  description?: string;
  contacts: { kind: string; value: string }[];
}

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

export function defaultTag(name: string): TagDefinition {
  return { name, flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false };
}

/** How a label travels. `crosses` is bits of CARRIES. */
export interface Route {
  upstream: boolean;
  crosses: number;
}

/** Every value of an edge's `carries` that has one of these bits. Cypher has no bitwise test. */
export function carriagesOf(crosses: number): number[] {
  return [1, 2, 3, 4, 5, 6, 7].filter((carries) => carries & crosses);
}

/** The rules of all labels at one time. */
export class Rules {
  constructor(readonly tags: Map<string, TagDefinition>) {}

  static async at(records: Records, at: Micros): Promise<Rules> {
    return new Rules(await definitionsAt(records, 'tag', at));
  }

  tagsThatFlow(...flows: TagFlow[]): string[] {
    return [...this.tags.values()].filter(({ flow }) => flows.includes(flow)).map(({ name }) => name);
  }

  get anyFlowsUpstream(): boolean {
    return this.tagsThatFlow('UPSTREAM').length > 0;
  }

  /** All that any label crosses on its way from one side. */
  crossedFrom(side: 'UPSTREAM' | 'DOWNSTREAM'): number {
    const labels = [labelOf('owner', ''), ...[...this.tags.keys()].map((tag) => labelOf('tag', tag))];
    const routes = labels
      .map((label) => this.routeOf(label))
      .filter(({ upstream }) => upstream === (side === 'DOWNSTREAM'));
    return routes.reduce((bits, { crosses }) => bits | crosses, 0);
  }

  routeOf(label: Label): Route {
    if (sortOf(label) === 'owner') return { upstream: false, crosses: CARRIES.values | CARRIES.masked };
    const { flow, crossesMasking, crossesIndirect } = this.tags.get(nameOf(label)) ?? defaultTag(label);
    const crosses = CARRIES.values | (crossesMasking ? CARRIES.masked : 0) | (crossesIndirect ? CARRIES.indirect : 0);
    return { upstream: flow === 'UPSTREAM', crosses: flow === 'NONE' ? 0 : crosses };
  }
}
