// Assembles one draft of a proof: its edges, doubts, declarations and rules, each with the facts that state it.
import { chunks, flatMapAll, getOrAdd, mapAll, required, unique } from '../../base/collections.js';
import { CARRIES } from '../../model/facts/reports.js';
import { datedTag, type PropagationRules } from '../../query/labels/definitions.js';
import { doubtKindOf, reasonOf } from '../../query/labels/doubts.js';
import { detailOf, type ReadEdge } from '../../query/reader/edges.js';
import type { Reader } from '../../query/reader/reader.js';
import type { ProofBody, ProofDoubt, ProofEdge, TagRule, Witness } from '../../verifier/format.js';
import type { AssetTable } from './asset-table.js';
import { ChangeFinder } from './changes.js';
import type { Citations } from './citations.js';
import { type AssetDeclaration, proofDeclaration } from './declarations.js';
import type { ProofQuery } from './query.js';
import type { Region } from './region.js';
import { identityOfEdge, type SupportingGraph } from './supporting-graph.js';
import { factsOf } from './views/words.js';
import { carriedIn, periodOf, WitnessFinder } from './witnesses.js';

const EDGES_AT_ONCE = 2000;

export class ProofAssembler {
  private readonly witnesses = new Map<Witness, number>();
  private readonly edges: ProofEdge[] = [];
  /** For each edge of the graph, the indexes of the proof's edges that show it, one for each witness. */
  private readonly hops = new Map<string, number[]>();
  private readonly finder: WitnessFinder;

  constructor(
    private readonly reader: Reader,
    private readonly query: ProofQuery,
    private readonly region: Region,
    private readonly citations: Citations,
    private readonly table: AssetTable,
  ) {
    this.finder = new WitnessFinder(reader, citations, table, query.moment);
  }

  async assemble(
    support: SupportingGraph,
    declarations: readonly AssetDeclaration[],
    rules: PropagationRules,
  ): Promise<Omit<ProofBody, 'labels' | 'truncated'>> {
    const { reader, query, region, citations, table } = this;
    const run = await this.runOf();
    // Edges are added in chunks, since a fact counts against the size budget only once it has been read.
    for (const some of chunks([...region.edges], EDGES_AT_ONCE)) await this.addEdges(some, false);
    const asides = support.edges.filter(
      (edge) => query.run || edge.carries & CARRIES.retained || !this.hops.has(identityOfEdge(edge)),
    );
    for (const some of chunks(asides, EDGES_AT_ONCE)) await this.addEdges(some, true);
    const doubts: ProofDoubt[] = [];
    for (const some of chunks(support.doubts, EDGES_AT_ONCE)) doubts.push(...(await this.doubtsOf(some)));
    for (const { witness } of await mapAll(support.runs, (key) => this.finder.ofRun(key))) this.numberOf(witness);
    const witnesses = [...this.witnesses.keys()];
    await mapAll(witnesses.flatMap(factsOf), (position) => citations.cite(position));
    const numbers = new Map(
      [...region.edges].map((edge) => [edge, this.hops.get(identityOfEdge(edge))?.[0] as number]),
    );
    return {
      question: query.question,
      datasets: table.datasets,
      assets: table.assets,
      run,
      witnesses,
      edges: this.edges,
      doubts,
      declarations: await mapAll(declarations, (one) => proofDeclaration(reader, citations, table, one)),
      rules: await this.rulesOf(declarations, rules),
      changes: await new ChangeFinder(reader, citations, table, query.moment).of(region, numbers, declarations),
    };
  }

  private numberOf(witness: Witness): number {
    return getOrAdd(this.witnesses, witness, () => this.witnesses.size);
  }

  private async runOf(): Promise<ProofBody['run']> {
    if (!this.query.run) return undefined;
    const { run, inputs, outputs } = this.query.run;
    const indexOf = ({ key }: { key: string }): number => this.table.indexOf(key);
    const { witness } = await this.finder.ofRun(run.key);
    return { witness: this.numberOf(witness), inputs: inputs.map(indexOf), outputs: outputs.map(indexOf) };
  }

  private async addEdges(edges: readonly ReadEdge[], aside: boolean): Promise<void> {
    const { reader, table, region, query } = this;
    const finder = await mapAll(edges, async (edge) => ({
      edge,
      assumed: (await detailOf(reader, edge)).assumed,
      hops: await this.finder.hopsOf(edge, region.ofRun.has(edge) ? query.run?.run.key : undefined),
    }));
    for (const { edge, assumed, hops } of finder) {
      const numbers = getOrAdd(this.hops, identityOfEdge(edge), () => []);
      for (const { witness, ...effect } of hops) {
        const number = this.numberOf(witness);
        const retained = Boolean(edge.carries & CARRIES.retained) || undefined;
        const presumed = edge.carries === CARRIES.presumed || undefined;
        const listed = numbers.map((other) => this.edges[other]).find((other) => other?.witness === number);
        if (listed) {
          if (retained) Object.assign(listed, { retained, presumed });
          continue;
        }
        const ends = { from: table.indexOf(edge.from), to: table.indexOf(edge.to) };
        const marks = { blind: edge.blind || undefined, assumed: assumed || undefined, aside: aside || undefined };
        numbers.push(
          this.edges.push({ ...ends, witness: number, ...effect, ...periodOf(edge), ...marks, retained, presumed }) - 1,
        );
      }
    }
  }

  private async doubtsOf(edges: readonly ReadEdge[]): Promise<ProofDoubt[]> {
    const { reader, table } = this;
    const found = await mapAll(edges, async (edge) => {
      const kind = required(await doubtKindOf(reader, edge), 'the kind of a doubt');
      return {
        kind,
        from: table.indexOf(edge.from),
        to: table.indexOf(edge.to),
        witness: kind === 'LIKELY_SAME' ? undefined : await this.finder.ofDoubt(edge),
        reason: await reasonOf(reader, edge),
        transformations: (await detailOf(reader, edge)).transformations,
        carries: carriedIn(edge.carries),
        ...periodOf(edge),
        certainOnly: Boolean(edge.carries & CARRIES.certainOnly) || undefined,
      };
    });
    return found.map((doubt) => ({ ...doubt, witness: doubt.witness && this.numberOf(doubt.witness) }));
  }

  /** The rules of every declared tag, of their masked forms, and of the tag that the proof is about. */
  private rulesOf(declarations: readonly AssetDeclaration[], rules: PropagationRules): Promise<TagRule[]> {
    const { reader, citations, query } = this;
    const declared = declarations.flatMap(({ declaration: { kind, name } }) => (kind === 'tag' ? name : []));
    const tags = new Set([...unique(declared).sort(), ...(query.question.tag ? [query.question.tag] : [])]);
    for (const tag of tags) tags.add(rules.tags.get(tag)?.maskedAs ?? tag);
    return flatMapAll(tags, async (tag) => {
      const dated = await datedTag(reader.records, tag, query.moment.at);
      if (!dated) return [];
      const { description: _, ...rule } = dated.value;
      return [{ ...rule, fact: await citations.cite(required(await citations.commandAt(dated.at), 'a definition')) }];
    });
  }
}
