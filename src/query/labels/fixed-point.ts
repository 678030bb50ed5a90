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

/** An asset that labels may pass to, and the edge that leads to it. */
export interface Heir<K> {
  key: K;
  carries: number;
  isDoubt: boolean;
  barriers: readonly string[];
}

/** The assets that each label reaches from its starts. */
export function spread<K>(
  starts: readonly [K, Label][],
  heirsOf: (key: K) => readonly Heir<K>[],
  rules: PropagationRules,
): Map<Label, Set<K>> {
  const reached = new Map<Label, Set<K>>();
  const pending: [K, Label][] = [];
  const arrive = (key: K, label: Label): void => {
    const holders = getOrAdd(reached, label, () => new Set());
    if (!holders.has(key)) pending.push([key, label]);
    holders.add(key);
  };
  for (const [key, label] of starts) arrive(key, label);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [key, label] = next;
    for (const heir of heirsOf(key)) {
      for (const arriving of rules.across(label, heir.carries, heir.isDoubt)) {
        if (!heir.barriers.includes(barrierOf(arriving))) arrive(heir.key, arriving);
      }
    }
  }
  return reached;
}

/** Spreads the labels that come from one side. The region must include everything on that side of its members. */
export function leastFixedPoint(
  region: readonly RegionMember[],
  side: Side,
  rules: PropagationRules,
): Map<string, Label[]> {
  const heirs = new Map<string, Heir<string>[]>();
  const starts: [string, Label][] = [];
  for (const { key, sources, labels, barriers } of region) {
    for (const [source, carries, isDoubt] of sources) {
      getOrAdd(heirs, source, () => []).push({ key, carries, isDoubt, barriers });
    }
    for (const label of labels) if (sourceSide(rules, label) === side) starts.push([key, label]);
  }
  const solution = new Map<string, Label[]>();
  for (const [label, holders] of spread(starts, (key) => heirs.get(key) ?? [], rules)) {
    for (const key of holders) getOrAdd(solution, key, () => []).push(label);
  }
  return solution;
}
