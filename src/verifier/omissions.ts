// Finds the edges and labels that enclosed facts state and never end, but that the proof omits though they matter.
import { Derivation, type DerivedLabel, type Graph, labelId, pathOf } from './derive.js';
import type { EnclosedFacts } from './enclosed.js';
import { FactGroups } from './fact-groups.js';
import type { ProofAsset, ProofBody } from './format.js';
import { type Names, type Place, placeId } from './names.js';
import { Clearings } from './old-rows.js';
import type { Rules } from './rules.js';
import { ALWAYS, firstGap, Span } from './span.js';
import { oldRowsOf, type StatedEdge, statedEdges } from './stated-edges.js';
import { type StatedLabel, statedLabels } from './stated-labels.js';

type StatedItem = StatedEdge | StatedLabel;

export interface Omission {
  stated: StatedItem;
  /** The first instant for which the proof should list the edge or label, and does not. */
  at: number;
}

function describe(stated: StatedItem, names: Names): string {
  if ('on' in stated) return `the ${stated.kind} ${stated.name} on ${names.shown(stated.on)}`;
  const what = stated.doubt === 'OLD_ROWS' ? 'an edge that left old rows' : stated.doubt ? 'a doubt' : 'an edge';
  return `${what} from ${names.shown(stated.from)} to ${names.shown(stated.to)}`;
}

export function describeOmission({ stated }: Omission, names: Names): string {
  const fact = 'on' in stated ? stated.fact : stated.group.facts[0]?.position;
  return `Fact ${fact} states ${describe(stated, names)}. The proof leaves it out or cuts it short, and encloses nothing that ends it.`;
}

export class Omissions {
  private readonly span: Span;
  private readonly groups: FactGroups;
  private readonly edges: StatedEdge[];
  /** The proof's assets, and after them the others that the facts name. */
  private readonly assets: ProofAsset[];
  private readonly numbers: Map<string, number>;

  constructor(
    private readonly proof: ProofBody,
    private readonly facts: EnclosedFacts,
    private readonly names: Names,
    private readonly rules: Rules,
  ) {
    this.span = new Span(proof.question);
    this.groups = new FactGroups(facts, proof.witnesses, names);
    const edges = statedEdges(proof, this.groups);
    this.edges = [...edges, ...oldRowsOf(edges, proof, new Clearings(facts, this.groups.all, names))];
    this.assets = [...proof.assets];
    this.numbers = new Map(proof.assets.map((asset, index) => [placeId(asset), index]));
  }

  find(): Omission[] {
    const { proof, span } = this;
    const edges = this.edges.filter((edge) => (edge.doubt || edge.to.column) && this.omitted(edge, span.end));
    for (const { from, to } of edges) for (const place of [from, to]) this.numberOf(place);
    const datasets = [...new Set(this.assets.map(({ dataset }) => dataset))].map((dataset) => ({ dataset }));
    const places = [...datasets, ...this.assets.filter(({ column }) => column !== undefined)];
    const labels = statedLabels(proof, this.facts, this.groups, this.names, places);
    const tags = labels.filter((label) => label.kind === 'tag' && this.omitted(label, span.end));

    // A declaration on a struct or a dataset affects every column within it, so those places matter too.
    const around = new Set(
      proof.assets.flatMap(({ dataset, column = '' }) => [
        placeId({ dataset }),
        ...column
          .split('.')
          .map((_, index, parts) => placeId({ dataset, column: parts.slice(0, index + 1).join('.') })),
      ]),
    );
    return [
      ...labels.filter(({ on }) => around.has(placeId(on))).flatMap((label) => this.omitted(label, span.start) ?? []),
      ...this.onPaths().flatMap((edge) => this.omitted(edge, edge.doubt ? span.end : span.start) ?? []),
      ...this.bringingTags(edges, tags).flatMap((stated) => this.omitted(stated, span.end) ?? []),
    ];
  }

  private omitted(stated: StatedItem, from: number): Omission | undefined {
    const at = firstGap(stated.listed, Math.max(stated.since, from));
    return at <= this.span.end && at < stated.until ? { stated, at } : undefined;
  }

  private numberOf(place: Place): number {
    if (!this.numbers.has(placeId(place))) this.numbers.set(placeId(place), this.assets.push(place) - 1);
    return this.numbers.get(placeId(place)) as number;
  }

  /** The stated edges and doubts that continue from an asset on the proof's paths. */
  private onPaths(): StatedEdge[] {
    const { proof } = this;
    const { kind, direction } = proof.question;
    const open = openEnds(proof, this.rules).map((asset) => proof.assets[asset] as ProofAsset);
    const [places, datasets] = [new Set(open.map(placeId)), new Set(open.map(({ dataset }) => dataset))];
    const subject = kind === 'DATASET' ? this.names.datasetOf(proof.question.of) : undefined;
    const [written, ofRun] = [writtenByRun(proof), proof.witnesses[proof.run?.witness ?? -1]?.facts[0]];
    return this.edges.filter(({ group, from, to, doubt }) => {
      const near = direction === 'UPSTREAM' ? to : from;
      if (written.has(to.dataset) && !group.facts.some(({ position }) => position === ofRun)) return false;
      const isDependency = from.column !== undefined && to.column === undefined;
      if (isDependency && kind !== 'DATASET' && kind !== 'RUN') return false;
      return (
        near.dataset === subject || (doubt && !near.column ? datasets.has(near.dataset) : places.has(placeId(near)))
      );
    });
  }

  /** Derives the tags again with everything that was left out, and returns the items that bring a relevant tag. */
  private bringingTags(leftOut: readonly StatedEdge[], tags: readonly StatedLabel[]): StatedItem[] {
    const { proof, rules, span } = this;
    if (leftOut.length + tags.length === 0) return [];
    const [edges, doubts] = [leftOut.filter(({ doubt }) => !doubt), leftOut.filter(({ doubt }) => doubt)];
    const joining = ({ from, to, doubt = 'BLIND_EDGE', transformations, carries }: StatedEdge) =>
      ({ from: this.numberOf(from), to: this.numberOf(to), kind: doubt, transformations, carries, ...ALWAYS }) as const;
    const graph: Graph = {
      assets: this.assets,
      edges: [...proof.edges, ...edges.map(joining)],
      doubts: [...(proof.doubts ?? []), ...doubts.map(joining)],
      declarations: [
        ...proof.declarations,
        ...tags.map(({ kind, name, on }) => ({ kind, name, asset: this.numberOf(on), ...ALWAYS })),
      ],
    };
    const known = new Set(new Derivation(proof, rules, span).shown.map(labelId));
    const isFollowed = !proof.truncated && followsTag(proof, rules);
    const matters = ({ sort, name, node }: DerivedLabel): boolean =>
      sort !== 'owner' && (proof.assets[node]?.depth !== undefined || (isFollowed && name === proof.question.tag));
    const news = new Derivation(graph, rules, span).shown.filter((held) => matters(held) && !known.has(labelId(held)));
    const used = news.flatMap((held) => [
      tags[held.grant.declaration - proof.declarations.length],
      ...pathOf(held).map(({ edge, doubt }) =>
        edge === undefined ? doubts[doubt - (proof.doubts?.length ?? 0)] : edges[edge - proof.edges.length],
      ),
    ]);
    return [...new Set(used)].filter((stated) => stated !== undefined);
  }
}

/** Whether the proof is about a tag, and goes in the direction in which that tag flows. */
function followsTag({ question: { tag, direction } }: ProofBody, rules: Rules): boolean {
  return tag !== undefined && (rules.of(tag).flow === 'UPSTREAM') === (direction === 'UPSTREAM');
}

/** The outputs of a run that is traced upstream. Other runs' writes to them are not part of the answer. */
export function writtenByRun({ run, question, assets }: ProofBody): Set<number | undefined> {
  return new Set(question.direction === 'UPSTREAM' ? run?.outputs.map((asset) => assets[asset]?.dataset) : []);
}

/** The assets from which the proof's paths must continue. In a proof of a tag, only those that have the tag. */
export function openEnds(proof: ProofBody, rules: Rules): number[] {
  const { assets, labels, question, truncated } = proof;
  const limit = (truncated ? question.depth : undefined) ?? Number.POSITIVE_INFINITY;
  const isOpen = (asset: number): boolean => (assets[asset]?.depth ?? limit) < limit;
  if (question.tag === undefined) return [...assets.keys()].filter(isOpen);
  if (!followsTag(proof, rules)) return [];
  const tagged = labels.filter(({ kind, name }) => kind === 'tag' && name === question.tag);
  return tagged.map(({ asset }) => asset).filter((asset) => assets[asset]?.column && isOpen(asset));
}
