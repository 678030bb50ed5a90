import { chunks, flatMapAll, getOrAdd, mapAll, required, unique } from '../common/collections.js';
import { formatTime } from '../common/time.js';
import { CARRIES, narrowedCarriage } from '../facts/reports.js';
import type { Head } from '../journal/head.js';
import type { Journal } from '../journal/journal.js';
import { datedTag } from '../labels/definitions.js';
import { rulesAt } from '../labels/labelling.js';
import { nameOf, namesOf, sortOf } from '../labels/labels.js';
import { detailOf, type ReadEdge } from '../reading/edges.js';
import { instant, type Moment } from '../reading/moment.js';
import type { Reader } from '../reading/reader.js';
import type { Proof, ProofEdge, ProofLabel, TagRule, Witness } from '../verifier/format.js';
import { covers } from '../verifier/names.js';
import { Allowance } from './allowance.js';
import { Changes } from './changes.js';
import { identityOf, type Made, madeFor, proofDeclaration } from './declarations.js';
import { Evidence } from './evidence.js';
import { type Link, labelChains } from './label-chains.js';
import { Region } from './region.js';
import { Roster } from './roster.js';
import type { Subject } from './subject.js';
import { factsOf } from './views/words.js';
import { bitsOf, periodOf, Witnesses } from './witnesses.js';

const EDGES_AT_ONCE = 2000;

/** Labels are read for an instant and the region for a period, so one edge may be two objects. */
function identityOfEdge({ type, from, to, job, since, detail }: ReadEdge): string {
  return JSON.stringify([type, from, to, job, since, detail]);
}

class Builder {
  private readonly witnesses = new Map<Witness, number>();
  private readonly edges: ProofEdge[] = [];
  /** For each edge of the graph, the numbers of its hops among the proof's edges. */
  private readonly hops = new Map<string, number[]>();
  private readonly heard: Witnesses;
  private readonly end: Moment;

  constructor(
    private readonly reader: Reader,
    private readonly subject: Subject,
    private readonly region: Region,
    private readonly evidence: Evidence,
    private readonly roster: Roster,
  ) {
    this.heard = new Witnesses(reader, evidence, roster, subject.moment);
    this.end = instant(subject.moment.at);
  }

  async build(
    links: readonly Link[],
    made: readonly Made[],
  ): Promise<Omit<Proof, 'issuedAt' | 'issuedTo' | 'position' | 'checkpoint' | 'facts'>> {
    const { reader, subject, region, evidence, roster } = this;
    const run = await this.runOf();
    // Some at a time, since the allowance hears of a fact only once it is read.
    for (const some of chunks([...region.edges], EDGES_AT_ONCE)) await this.addEdges(some, false);
    const asides = links.flatMap(({ edge }) =>
      edge && (subject.run || edge.carries & CARRIES.retained || !this.hops.has(identityOfEdge(edge))) ? [edge] : [],
    );
    for (const some of chunks(asides, EDGES_AT_ONCE)) await this.addEdges(some, true);
    const witnesses = [...this.witnesses.keys()];
    await mapAll(witnesses.flatMap(factsOf), (position) => evidence.cite(position));
    const numbers = new Map(
      [...region.edges].map((edge) => [edge, this.hops.get(identityOfEdge(edge))?.[0] as number]),
    );
    return {
      question: subject.question,
      truncated: region.truncated,
      datasets: roster.datasets,
      assets: roster.assets,
      run,
      witnesses,
      edges: this.edges,
      declarations: await mapAll(made, (one) => proofDeclaration(reader, evidence, roster, one)),
      rules: await this.rulesOf(links),
      labels: await this.labelsOf(links, made),
      changes: await new Changes(reader, evidence, roster, subject.moment).of(region, numbers, made),
    };
  }

  private numberOf(witness: Witness): number {
    return getOrAdd(this.witnesses, witness, () => this.witnesses.size);
  }

  private async runOf(): Promise<Proof['run']> {
    if (!this.subject.run) return undefined;
    const { run, inputs, outputs } = this.subject.run;
    const indexOf = ({ key }: { key: string }): number => this.roster.indexOf(key);
    const { witness } = await this.heard.ofRun(run.key);
    return { witness: this.numberOf(witness), inputs: inputs.map(indexOf), outputs: outputs.map(indexOf) };
  }

  private async addEdges(edges: readonly ReadEdge[], aside: boolean): Promise<void> {
    const { reader, roster, region, subject } = this;
    const heard = await mapAll(edges, async (edge) => ({
      edge,
      assumed: (await detailOf(reader, edge)).assumed,
      hops: await this.heard.hopsOf(edge, region.ofRun.has(edge) ? subject.run?.run.key : undefined),
    }));
    for (const { edge, assumed, hops } of heard) {
      const numbers = getOrAdd(this.hops, identityOfEdge(edge), () => []);
      for (const { witness, ...manner } of hops) {
        const number = this.numberOf(witness);
        const retained = Boolean(edge.carries & CARRIES.retained) || undefined;
        const listed = numbers.map((other) => this.edges[other]).find((other) => other?.witness === number);
        if (listed) {
          listed.retained ??= retained;
          continue;
        }
        const ends = { from: roster.indexOf(edge.from), to: roster.indexOf(edge.to) };
        const marks = { blind: edge.blind || undefined, assumed: assumed || undefined, aside: aside || undefined };
        numbers.push(
          this.edges.push({ ...ends, witness: number, ...manner, ...periodOf(edge), ...marks, retained }) - 1,
        );
      }
    }
  }

  private rulesOf(links: readonly Link[]): Promise<TagRule[]> {
    const { reader, evidence, subject } = this;
    const tags = unique([
      ...namesOf(
        links.map(({ label }) => label),
        'tag',
      ),
      ...(subject.question.tag ? [subject.question.tag] : []),
    ]);
    return flatMapAll(tags, async (tag) => {
      const dated = await datedTag(reader.records, tag, this.end.at);
      if (!dated) return [];
      const { description: _, ...rule } = dated.value;
      return [{ ...rule, fact: await evidence.cite(required(await evidence.commandAt(dated.at), 'a definition')) }];
    });
  }

  private async labelsOf(links: readonly Link[], made: readonly Made[]): Promise<ProofLabel[]> {
    const { roster } = this;
    const rules = await rulesAt(this.reader, this.end);
    const declarations = new Map(
      made.map(({ asset, declaration }, index) => [identityOf(asset.key, declaration), index]),
    );
    const numbers = new Map(links.map((link, index) => [link, index]));
    return links.map(({ label, key, grant, from, edge }) => {
      const crosses = (number: number): boolean => {
        const { carries, transformations } = this.edges[number] as ProofEdge;
        return (narrowedCarriage(bitsOf(carries), transformations) & rules.routeOf(label).crosses) !== 0;
      };
      const origin = grant?.declaration.cover && roster.assetOf(grant.origin).column;
      return {
        kind: sortOf(label) === 'owner' ? 'owner' : 'tag',
        name: nameOf(label),
        asset: roster.indexOf(key),
        declaration: grant && declarations.get(identityOf(grant.origin, grant.declaration)),
        renamed: (origin !== undefined && !covers(origin, roster.assetOf(key).column ?? '')) || undefined,
        from: from && numbers.get(from),
        edge: edge && this.hops.get(identityOfEdge(edge))?.find(crosses),
      };
    });
  }
}

/** The reader must see the store as the journal's head left it. */
export async function buildProof(
  reader: Reader,
  journal: Journal,
  head: Head,
  subject: Subject,
  issuedTo: string,
): Promise<Proof> {
  const { moment } = subject;
  const [end, allowance] = [instant(moment.at), new Allowance()];
  const evidence = new Evidence(reader, allowance);
  const region = await Region.around(reader, subject, allowance);
  const members = await reader.all(region.members.keys(), end);
  const links = await labelChains(reader, members, end, allowance);
  const granted = links.flatMap(({ key, grant }) => (grant ? [key] : []));
  const made = await madeFor(reader, [...members, ...(await reader.all(granted, end))], moment);

  const keys = new Set([
    ...region.members.keys(),
    ...[...region.edges].flatMap(({ from, to }) => [from, to]),
    ...[...links, ...made.map(({ asset }) => asset), ...(subject.run?.inputs ?? [])].map(({ key }) => key),
  ]);
  const roster = await Roster.of(reader, evidence, region, keys, end);
  const claims = await new Builder(reader, subject, region, evidence, roster).build(links, made);
  return {
    issuedAt: formatTime(head.clock),
    issuedTo,
    position: journal.size,
    checkpoint: await journal.checkpoint(),
    naming: head.named && (await evidence.cite(head.named)),
    ...claims,
    facts: await evidence.enclosed(journal),
  };
}
