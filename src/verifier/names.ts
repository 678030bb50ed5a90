// Which of a proof's datasets a name in a fact means.
import { ensure } from './failure.js';
import type { Name, NamingRules, ProofDataset } from './format.js';
import { object, text } from './json.js';

const QUOTED_PART = /(?<=^|\.)(?:"([^"]+)"|`([^`]+)`)(?=\.|$)/g;
const NO_RULES: NamingRules = { namespaceAliases: {}, foldCase: [], rewrite: [] };

export function idOf({ namespace, name }: Name): string {
  return JSON.stringify([namespace, name]);
}

/** True for a column itself in any letter case, and for a field of it. */
export function covers(outer: string, column: string): boolean {
  return `${column.toLowerCase()}.`.startsWith(`${outer.toLowerCase()}.`);
}

export class Names {
  private readonly datasets = new Map<string, number>();

  /** The caller checks that facts state the links. */
  constructor(
    datasets: readonly ProofDataset[],
    private readonly rules: NamingRules = NO_RULES,
  ) {
    for (const [index, dataset] of datasets.entries()) {
      const joined = new Set([idOf(dataset)]);
      for (const { from, to } of dataset.links) {
        ensure(joined.has(idOf(from)) || joined.has(idOf(to)), `A link of ${dataset.name} joins none of its names.`);
        joined.add(idOf(from)).add(idOf(to));
      }
      for (const id of joined) {
        ensure(!this.datasets.has(id), `Two datasets have the name ${id}.`);
        this.datasets.set(id, index);
      }
    }
  }

  /** What a name may stand for: itself under the rules, or as it is, since a command may give it as it is shown. */
  idsOf(kind: 'dataset' | 'job', value: unknown): string[] {
    const { namespace: sent, name: given } = object(value);
    const spelling = text(given);
    if (typeof sent !== 'string' || spelling === undefined) return [];
    const { namespaceAliases, foldCase, rewrite } = this.rules;
    const alias = (name: string): string =>
      Object.hasOwn(namespaceAliases, name) ? String(namespaceAliases[name]) : name;
    const namespace = alias(sent);
    const unquoted = kind === 'dataset' ? spelling.replace(QUOTED_PART, '$1$2') : spelling;
    const folded = foldCase.map(alias).includes(namespace) ? unquoted.toLowerCase() : unquoted;
    const rewritten = rewrite
      .filter((rule) => rule.kind === kind && alias(rule.namespace ?? namespace) === namespace)
      .reduce((name, { pattern, replacement }) => name.replace(new RegExp(pattern, 'g'), replacement), folded);
    return [idOf({ namespace, name: rewritten.toWellFormed() || folded }), idOf({ namespace: sent, name: spelling })];
  }

  means(kind: 'dataset' | 'job', value: unknown, name: Name | undefined): boolean {
    return name ? this.idsOf(kind, value).includes(idOf(name)) : !value;
  }

  namesOf(dataset: number): Name[] {
    const ids = [...this.datasets].filter(([, index]) => index === dataset);
    return ids.map(([id]) => JSON.parse(id) as [string, string]).map(([namespace, name]) => ({ namespace, name }));
  }

  /** -1 for a dataset that the proof does not have. */
  datasetOf(value: unknown): number {
    return this.idsOf('dataset', value).flatMap((id) => this.datasets.get(id) ?? [])[0] ?? -1;
  }
}
