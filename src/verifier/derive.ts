// Derives every label of a proof from its declarations, edges and doubts, as the least fixed point.
import type { EdgeEffect, PathItem, PossibleTag, ProofAsset, ProofDoubt, ProofEdge, ProofLabel } from './format.js';
import { type DeclarationInput, type Grant, Grants, type Sort } from './grants.js';
import { addTo, grouped } from './json.js';
import type { Crossing, Rules } from './rules.js';
import type { Span } from './span.js';

export interface Graph {
  assets: readonly ProofAsset[];
  edges: readonly Omit<ProofEdge, 'witness'>[];
  doubts?: readonly Pick<ProofDoubt, 'kind' | 'from' | 'to' | 'certainOnly' | keyof EdgeEffect>[];
  declarations: readonly DeclarationInput[];
  /** Returns false where a label may be stopped by a block or owner that the graph lacks. */
  admits?: (label: NodeLabel) => boolean;
}

/** An asset's index or, if negative, "any column" of a dataset, where the doubts that leave the dataset start. */
type Node = number;

/** A way that labels can travel. One without a `step` stays within a dataset. */
interface Way {
  from: Node;
  to: Node;
  step?: PathItem;
  crossing?: Crossing;
  certainOnly?: boolean;
}

export interface NodeLabel {
  sort: Sort;
  name: string;
  node: Node;
}

/** A label on a node, and the chain by which it first came there. */
export interface DerivedLabel extends NodeLabel {
  /** The declaration at the start of the chain. */
  grant: Grant;
  from?: DerivedLabel;
  step?: PathItem;
}

const anyColumnOf = (dataset: number): Node => -1 - dataset;

export const labelId = ({ sort, name, node }: NodeLabel): string => `${sort} ${node} ${name}`;

/** The edges and doubts that lead from the declaration to the label. */
export function pathOf(held: DerivedLabel): PathItem[] {
  const steps: PathItem[] = [];
  for (let link: DerivedLabel | undefined = held; link; link = link.from) if (link.step) steps.push(link.step);
  return steps.reverse();
}

export class Derivation {
  private readonly grants: Grants;
  private readonly datasets = new Map<number, Node>();
  private readonly reached = new Map<string, DerivedLabel>();

  constructor(
    private readonly graph: Graph,
    private readonly rules: Rules,
    private readonly span: Span,
  ) {
    this.grants = new Grants(graph.assets, graph.declarations, span);
    for (const [node, { dataset, column }] of graph.assets.entries()) {
      if (column === undefined) this.datasets.set(dataset, node);
    }
    this.spread();
  }

  /** The labels that assets show, each after the one it comes from. A certain tag is not also shown as possible. */
  get shown(): DerivedLabel[] {
    const { assets } = this.graph;
    // A tag that flows upstream passes through dataset nodes, but a dataset shows it only if a live column has it.
    const own = [...this.reached.values()].filter(
      ({ node, sort, from }) => node >= 0 && (assets[node]?.column !== undefined || sort === 'possible' || !from),
    );
    const shown = new Map(own.map((held) => [labelId(held), held]));
    for (const held of own) {
      const { dataset, dropped } = assets[held.node] as ProofAsset;
      const node = this.datasets.get(dataset);
      if (node === undefined || dropped || (held.sort === 'owner' && this.grants.stops(node, 'owner', ''))) continue;
      const rolledUp = { ...held, node, from: held, step: undefined };
      if (!shown.has(labelId(rolledUp))) shown.set(labelId(rolledUp), rolledUp);
    }
    return [...shown.values()].filter((held) => {
      const isAlso = (sort: Sort): boolean => shown.has(labelId({ ...held, sort }));
      if (held.sort === 'possible') return !isAlso('tag');
      // The proof has only some columns of a dataset off its paths, so their labels roll up only to settle a doubt.
      const { column, depth } = assets[held.node] as ProofAsset;
      return column !== undefined || depth !== undefined || !held.from || isAlso('possible');
    });
  }

  /** The labels in the form in which a proof lists them. */
  get listed(): { labels: ProofLabel[]; possible: PossibleTag[] } {
    const { shown } = this;
    const certain = new Map(shown.filter(({ sort }) => sort !== 'possible').map((held, index) => [held, index]));
    return {
      labels: [...certain.keys()].map(({ sort, name, node, grant, from, step }) => ({
        kind: sort === 'owner' ? sort : 'tag',
        name,
        asset: node,
        ...(from
          ? { from: certain.get(from), edge: step?.edge }
          : { declaration: grant.declaration, renamed: grant.renamed }),
      })),
      possible: shown
        .filter(({ sort }) => sort === 'possible')
        .map((held) => {
          const path = pathOf(held);
          const doubt = path.find((step) => step.doubt !== undefined)?.doubt as number;
          return { name: held.name, asset: held.node, declaration: held.grant.declaration, doubt, path };
        }),
    };
  }

  /** Spreads labels breadth-first, so that each chain is a shortest one. */
  private spread(): void {
    const { graph, rules, grants, reached } = this;
    const ways = this.ways();
    const [leaving, entering] = [grouped(ways, ({ from }) => from), grouped(ways, ({ to }) => to)];
    const add = (held: DerivedLabel): unknown => reached.has(labelId(held)) || reached.set(labelId(held), held);
    for (const node of graph.assets.keys()) {
      for (const grant of grants.startingAt(node)) add({ sort: grant.kind as Sort, name: grant.name, node, grant });
    }
    for (const held of reached.values()) {
      const isUpstream = held.sort !== 'owner' && rules.of(held.name).flow === 'UPSTREAM';
      for (const way of (isUpstream ? entering : leaving).get(held.node) ?? []) {
        const node = isUpstream ? way.from : way.to;
        const sort = way.step?.doubt === undefined ? held.sort : 'possible';
        for (const name of this.across(held, way)) {
          if (node >= 0 && (grants.stops(node, sort, name) || graph.admits?.({ sort, name, node }) === false)) continue;
          add({ sort, name, node, grant: held.grant, from: held, step: way.step });
        }
      }
    }
  }

  /** The names that arrive at the far end of a way: the label's, its masked form's, both or neither. */
  private across({ sort, name }: DerivedLabel, { step, crossing, certainOnly }: Way): string[] {
    const { rules } = this;
    if (sort === 'owner') {
      const isFed = step?.edge !== undefined && !crossing?.isOld && crossing?.carries.some((one) => one !== 'INDIRECT');
      return isFed ? [name] : [];
    }
    if (!crossing || certainOnly) return rules.travels(name) && (sort === 'tag' || !certainOnly) ? [name] : [];
    return [rules.crosses(name, crossing) ? name : [], rules.formPast(name, crossing) ?? []].flat();
  }

  private ways(): Way[] {
    const { assets, edges, doubts = [] } = this.graph;
    const isColumn = (asset: number): boolean => assets[asset]?.column !== undefined;
    const ways: Way[] = [];
    for (const [edge, { from, to, retained, ...rest }] of edges.entries()) {
      if (!isColumn(from) || !isColumn(to) || !(retained || this.span.endsIn(rest))) continue;
      ways.push({ from, to, step: { edge }, crossing: { ...rest, isOld: retained } });
    }
    for (const [doubt, { kind, from, to, certainOnly, ...effect }] of doubts.entries()) {
      const start = isColumn(from) ? from : anyColumnOf((assets[from] as ProofAsset).dataset);
      ways.push({ from: start, to, step: { doubt }, crossing: { ...effect, isOld: kind === 'OLD_ROWS' }, certainOnly });
    }
    for (const [node, { dataset, column }] of assets.entries()) {
      ways.push({ from: node, to: anyColumnOf(dataset) });
      const whole = this.datasets.get(dataset);
      if (column !== undefined && whole !== undefined) ways.push({ from: whole, to: node });
    }
    return ways;
  }
}

/** The sorted names of each asset's possible tags. */
export function possibleByAsset(possible: readonly PossibleTag[]): Map<number, string[]> {
  const names = new Map<number, string[]>();
  for (const { asset, name } of possible) addTo(names, asset, name);
  for (const list of names.values()) list.sort();
  return names;
}
