import { getOrAdd } from '../common/collections.js';
import { CARRIES } from '../facts/reports.js';
import type { Side } from '../reading/edges.js';
import type { Rules } from './definitions.js';
import { barrierOf, type Label } from './labels.js';

/** The labels that start at an asset, and what stops others there. */
export interface Start {
  labels: Label[];
  barriers: string[];
}

export interface Member extends Start {
  key: string;
  /** Its neighbours on the side that labels come from. */
  sources: [key: string, carries: number][];
}

/** The side that a label comes from. */
export function sourceSide(rules: Rules, label: Label): Side {
  return rules.routeOf(label).upstream ? 'DOWNSTREAM' : 'UPSTREAM';
}

/** Spreads the labels that come from one side, over a region that holds all on that side of it. */
export function leastFixedPoint(region: readonly Member[], side: Side, rules: Rules): Map<string, Set<Label>> {
  const heirs = new Map<string, { key: string; carries: number; barriers: string[] }[]>();
  const pending: [string, Label][] = [];
  for (const { key, sources, labels, barriers } of region) {
    for (const [source, carries] of sources) getOrAdd(heirs, source, () => []).push({ key, carries, barriers });
    for (const label of labels) if (sourceSide(rules, label) === side) pending.push([key, label]);
  }
  const forms = new Map(rules.forms);
  const solution = new Map<string, Set<Label>>();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [key, label] = next;
    const labels = getOrAdd(solution, key, () => new Set());
    if (labels.has(label)) continue;
    labels.add(label);
    const [{ crosses }, form] = [rules.routeOf(label), forms.get(label)];
    for (const heir of heirs.get(key) ?? []) {
      if (heir.carries & crosses && !heir.barriers.includes(barrierOf(label))) pending.push([heir.key, label]);
      if (form && heir.carries & CARRIES.pseudonym && !heir.barriers.includes(form)) pending.push([heir.key, form]);
    }
  }
  return solution;
}
