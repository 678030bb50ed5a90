// Compares the labels that a proof lists with those that follow from the rest of it.
import { Derivation, type DerivedLabel, type Graph, labelId, type NodeLabel, possibleByAsset } from './derive.js';
import { ensure } from './failure.js';
import type { Cover, ProofAsset, ProofBody, ProofDeclaration, ProofEdge } from './format.js';
import type { Grant } from './grants.js';
import { canonical, grouped, itemOf } from './json.js';
import { isFieldOf, type Names } from './names.js';
import type { Rules } from './rules.js';
import type { Span } from './span.js';

function listedIn({ labels, assets }: ProofBody): NodeLabel[] {
  return [
    ...labels.map(({ kind, name, asset }): NodeLabel => ({ sort: kind, name, node: asset })),
    ...assets.flatMap(({ possibleTags = [] }, node) =>
      possibleTags.map((name): NodeLabel => ({ sort: 'possible', name, node })),
    ),
  ];
}

function endsOf(edge: ProofEdge | undefined): string {
  return `${edge?.from} ${edge?.to}`;
}

export class LabelCheck {
  private byDataset?: Map<number | undefined, number[]>;

  constructor(
    private readonly proof: ProofBody,
    private readonly names: Names,
    private readonly rules: Rules,
    private readonly span: Span,
  ) {}

  /** Checks that the proof lists exactly the labels that follow from it. */
  exactly(): void {
    const { proof } = this;
    const derivation = new Derivation(proof, this.rules, this.span);
    const { shown } = derivation;
    this.includes(shown);
    const derived = new Set(shown.map(labelId));
    for (const label of listedIn(proof)) {
      ensure(derived.has(labelId(label)), `Nothing in the proof gives ${this.describe(label)}.`);
    }
    const { possible } = derivation.listed;
    const named = possibleByAsset(possible);
    ensure(
      canonical(proof.possible) === canonical(possible) &&
        proof.assets.every(({ possibleTags }, asset) => canonical(possibleTags) === canonical(named.get(asset))),
      'The possible tags do not have the paths and reasons that follow from the proof.',
    );
  }

  /**
   * Checks a proof of version 1, which encloses only the blocks, owners and rules that its paths need, and has possible
   * tags only on datasets. It must list the labels that would follow whatever it left out.
   */
  atLeast(): void {
    const { proof, span } = this;
    const { assets, edges, declarations, labels } = proof;
    const isOnPath = (asset: number): boolean => assets[asset]?.depth !== undefined;
    const listed = new Set(listedIn(proof).map(labelId));
    const blind = edges.filter((edge) => edge.blind && span.endsIn(edge));
    const graph: Graph = {
      assets: assets.map((asset) => ({ ...asset, dropped: asset.removedAt === undefined ? undefined : true })),
      edges,
      declarations: declarations.map((one) => ({ ...one, covers: this.mayCover(one) })),
      doubts: blind.map(({ from, to }) => ({ kind: 'BLIND_EDGE', from, to, transformations: [], carries: ['VALUES'] })),
      admits: (label) => label.sort === 'possible' || isOnPath(label.node) || listed.has(labelId(label)),
    };
    const onPaths = new Set(assets.flatMap(({ dataset }, asset) => (isOnPath(asset) ? dataset : [])));
    // A tag that is declared only off the paths may be kept there by a rule that the proof does not enclose.
    const named = new Set([...labels, ...proof.rules].map(({ name }) => name));
    const isRuled = ({ declaration }: Grant): boolean => {
      const { asset, name } = declarations[declaration] as ProofDeclaration;
      const { dataset, column } = assets[asset] as ProofAsset;
      return isOnPath(asset) || (column === undefined && onPaths.has(dataset)) || named.has(name);
    };
    const isSure = ({ sort, name, node, grant }: DerivedLabel): boolean => {
      if (sort === 'owner') return !grant.renamed;
      return isRuled(grant) && (sort === 'tag' || (assets[node]?.column === undefined && name === grant.name));
    };
    this.includes(new Derivation(graph, this.rules, span).shown.filter((held) => isOnPath(held.node) && isSure(held)));

    // Version 1 lists a rule, or an edge off its paths, only to explain a label, so that label must be there.
    const labelled = new Set([proof.question.tag, ...labels.map(({ name }) => name)]);
    for (const { name } of proof.rules) {
      ensure(labelled.has(name), `The proof has the rule of ${name} to explain a label, and lacks that label.`);
    }
    const used = new Set(labels.flatMap(({ edge }) => (edge === undefined ? [] : endsOf(edges[edge]))));
    for (const edge of edges.filter(({ aside }) => aside)) {
      const what = `the edge from ${this.shown(edge.from)} to ${this.shown(edge.to)}`;
      ensure(used.has(endsOf(edge)), `The proof has ${what} to explain a label, and lacks that label.`);
    }
  }

  /** In version 1, nothing says which columns a block or an owner covers: a struct's fields, or a later name. */
  private mayCover({ kind, asset: origin }: ProofDeclaration): Cover[] {
    const { assets } = this.proof;
    const { dataset, column: outer, removedAt } = itemOf(assets, origin, 'asset');
    if (kind === 'tag' || outer === undefined) return [];
    this.byDataset ??= grouped(assets.keys(), (asset) => assets[asset]?.dataset);
    return (this.byDataset.get(dataset) ?? []).flatMap((asset): Cover[] => {
      const { column } = assets[asset] as ProofAsset;
      if (column === undefined || asset === origin) return [];
      return isFieldOf(outer, column) ? [{ asset }] : removedAt === undefined ? [] : [{ asset, renamed: 1 }];
    });
  }

  private includes(derived: readonly DerivedLabel[]): void {
    const listed = new Set(listedIn(this.proof).map(labelId));
    for (const held of derived) {
      // Version 1 may know for certain what is only possible by the edges that it encloses.
      const isListed =
        listed.has(labelId(held)) || (held.sort === 'possible' && listed.has(labelId({ ...held, sort: 'tag' })));
      ensure(isListed, `The proof leaves out what its own contents imply: they give ${this.describe(held)}.`);
    }
  }

  private shown(asset: number): string {
    return this.names.shown(itemOf(this.proof.assets, asset, 'asset'));
  }

  private describe({ sort, name, node }: NodeLabel): string {
    return `${this.shown(node)} the ${sort === 'possible' ? 'possible tag' : sort} ${name}`;
  }
}
