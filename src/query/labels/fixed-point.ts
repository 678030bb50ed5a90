import { getOrAdd } from '../../base/collections.js';
import { barrierOf, type Label } from '../../model/labels/labels.js';
import type { Side } from '../reader/edges.js';
import type { PropagationRules } from './definitions.js';

/** The labels that start at an asset, and the barriers that stop others there. */
export interface OwnLabels {
  labels: Label[];
  barriers: string[];
}

export interface RegionMember extends OwnLabels {
  key: string;
  /** The asset's neighbours on the side that labels come from. */
  sources: [key: string, carries: number, isDoubt: boolean][];
}

/** The side that a label comes from. */
export function sourceSide(rules: PropagationRules, label: Label): Side {
  return rules.routeOf(label).upstream ? 'DOWNSTREAM' : 'UPSTREAM';
}

/** Spreads the labels that come from one side. The region must include everything on that side of its members. */
export function leastFixedPoint(
  region: readonly RegionMember[],
  side: Side,
  rules: PropagationRules,
): Map<string, Set<Label>> {
  const heirs = new Map<string, { key: string; carries: number; isDoubt: boolean; barriers: string[] }[]>();
  const pending: [string, Label][] = [];
  for (const { key, sources, labels, barriers } of region) {
    for (const [source, carries, isDoubt] of sources) {
      getOrAdd(heirs, source, () => []).push({ key, carries, isDoubt, barriers });
    }
    for (const label of labels) if (sourceSide(rules, label) === side) pending.push([key, label]);
  }
  const solution = new Map<string, Set<Label>>();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [key, label] = next;
    const labels = getOrAdd(solution, key, () => new Set());
    if (labels.has(label)) continue;
    labels.add(label);
    for (const heir of heirs.get(key) ?? []) {
      for (const arriving of rules.across(label, heir.carries, heir.isDoubt)) {
        if (!heir.barriers.includes(barrierOf(arriving))) pending.push([heir.key, arriving]);
      }
    }
  }
  return solution;
}
