// Checks each thing that a proof says against the facts that it encloses.
import { hash } from 'node:crypto';
import { statesDeclaration, statesLink } from './declared.js';
import { type Enclosed, timeIn } from './enclosed.js';
import { ensure } from './failure.js';
import type { NamingRules, Proof, ProofAsset, ProofDeclaration, ProofEdge, ProofLabel, Witness } from './format.js';
import { canonical, facet, itemOf, type Json, object, objects, tagOf } from './json.js';
import { covers, Names } from './names.js';
import { isImplied } from './spellings.js';
import { Testimony } from './testimony.js';

function ruleIn({ name, maskedAs, maskedFrom, description: _, retained: __, ...rule }: Json): string {
  const unmasked = Array.isArray(maskedFrom) ? [...new Set(maskedFrom.map(tagOf))].sort() : undefined;
  return canonical([tagOf(name), maskedAs && tagOf(maskedAs), unmasked, rule]);
}

export class ClaimCheck {
  private readonly names: Names;
  private readonly asOf: number;

  constructor(
    private readonly proof: Proof,
    private readonly facts: Enclosed,
  ) {
    const { naming, datasets, question } = proof;
    const rules = naming === undefined ? undefined : facts.get(naming, 'COMMAND').payload.naming;
    ensure(naming === undefined || rules, `Fact ${naming} sets no naming rules.`);
    this.names = new Names(datasets, rules as NamingRules | undefined);
    this.asOf = question.asOf === undefined ? Number.POSITIVE_INFINITY : timeIn(question.asOf, 'The question');
  }

  run(): void {
    const { proof, facts } = this;
    for (const link of proof.datasets.flatMap(({ links }) => links)) {
      if (link.fact === undefined) {
        ensure(isImplied(link), `${link.from.name} is no spelling or part of ${link.to.name}.`);
        continue;
      }
      ensure(
        statesLink(facts.get(link.fact, 'EVENT', 'COMMAND').payload, this.names, link),
        `Fact ${link.fact} does not join the names ${link.from.name} and ${link.to.name}.`,
      );
    }
    for (const asset of proof.assets) itemOf(proof.datasets, asset.dataset, 'dataset');
    const testimonies = proof.witnesses.map((witness) => this.hear(witness));
    for (const edge of proof.edges) this.checkEdge(edge, itemOf(testimonies, edge.witness, 'witness'));
    for (const declaration of proof.declarations) this.checkDeclaration(declaration);
    for (const { fact, ...rule } of proof.rules) {
      const { command, tag, tags } = facts.get(fact, 'COMMAND').payload;
      const defined = objects(command === 'policyApply' ? tags : [command === 'tagDefine' && tag]);
      // A policy that leaves a tag out gives it the usual rules again.
      if (command === 'policyApply' && !defined.some(({ name }) => tagOf(name) === tagOf(rule.name))) {
        defined.push({ name: rule.name, flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false });
      }
      const isStated = defined.some((one) => ruleIn(one) === ruleIn(rule));
      ensure(isStated, `Fact ${fact} does not define the tag ${rule.name} so.`);
    }
    for (const [index, label] of proof.labels.entries()) this.checkLabel(label, index);
    this.checkChanges();
    this.checkSubject(testimonies);
  }

  private asset(index: number): ProofAsset {
    return itemOf(this.proof.assets, index, 'asset');
  }

  private nameOf({ dataset, column }: ProofAsset): string {
    return [this.proof.datasets[dataset]?.name, column].filter(Boolean).join('.');
  }

  private hear({ kind, job, runId, sql, parse, actor, reason, facts: positions }: Witness): Testimony {
    const facts = positions.map((position) => this.facts.get(position, kind === 'COMMAND' ? 'COMMAND' : 'EVENT'));
    const what = `${kind} ${job?.name ?? ''} in facts ${positions.join(', ')}`;
    ensure(facts.length === 1 || (kind === 'RUN' && facts.length > 1), `Only a run has several facts: ${what}.`);
    for (const { payload, ...envelope } of facts) {
      const own = payload.job
        ? payload.run
          ? 'RUN'
          : 'JOB_EVENT'
        : envelope.kind === 'EVENT'
          ? 'DATASET_EVENT'
          : 'COMMAND';
      const id = payload.run ? String(object(payload.run).runId) : undefined;
      ensure(
        own === kind && id === runId && this.names.means('job', payload.job, job),
        `Another job or run sent ${what}.`,
      );
      const author = kind === 'COMMAND' ? [envelope.actor, payload.reason] : [];
      ensure(actor === author[0] && reason === author[1], `The actor or the reason is not that of ${what}.`);
    }
    ensure(
      sql === undefined || facts.some(({ payload }) => facet(payload.job, 'sql').query === sql),
      `The SQL is not that of ${what}.`,
    );
    ensure(
      facts.some(({ at }) => at <= this.asOf),
      `The proof is for a time before ${what}.`,
    );
    const parsed = parse === undefined ? undefined : this.facts.get(parse, 'PARSE').payload;
    // An erasure changes the text and not its parse, and the digest of what the text was can no longer be checked.
    const isErased = facts.some(({ erased, payload }) => erased && facet(payload.job, 'sql').query === sql);
    ensure(
      !parsed || (sql !== undefined && (isErased || object(parsed.question).sql === hash('sha256', sql))),
      `Fact ${parse} is not a parse of the SQL of ${what}.`,
    );
    return new Testimony(
      facts.map(({ payload }) => payload),
      this.names,
      parsed,
    );
  }

  private checkEdge({ transformations, carries, parsed, ...edge }: ProofEdge, testimony: Testimony): void {
    const [from, to] = [this.asset(edge.from), this.asset(edge.to)];
    const what = `the edge from ${this.nameOf(from)} to ${this.nameOf(to)}`;
    const stated = testimony.about(from, to);
    ensure(stated, `No enclosed fact states ${what}.`);
    ensure(
      canonical(stated) === canonical({ transformations, carries, parsed }),
      `The facts give ${what} another transformation.`,
    );
    const period = edge.retained ? { since: edge.since } : edge;
    ensure(this.overlaps(period, what), `The proof is for a time when ${what} did not hold.`);
  }

  private checkDeclaration(declaration: ProofDeclaration): void {
    const { actor, payload, at, kind } = this.facts.get(declaration.fact, 'EVENT', 'COMMAND');
    const asset = this.asset(declaration.asset);
    const what = `the ${declaration.kind} ${declaration.name} on ${this.nameOf(asset)}`;
    ensure(statesDeclaration(payload, this.names, asset, declaration), `No enclosed fact declares ${what}.`);
    ensure(
      actor === declaration.actor &&
        (kind === 'COMMAND' ? payload.reason : undefined) === declaration.reason &&
        this.names.means('job', payload.job, declaration.job) &&
        at === timeIn(declaration.since, what),
      `Fact ${declaration.fact} gives ${what} another actor, job, reason or time.`,
    );
    ensure(this.overlaps(declaration, what), `The proof is for a time when ${what} did not stand.`);
  }

  private checkLabel({ kind, name, ...label }: ProofLabel, index: number): void {
    const { proof } = this;
    const asset = this.asset(label.asset);
    const unfounded = `Nothing in the proof gives ${this.nameOf(asset)} the ${kind} ${name}.`;
    // Only an earlier label counts, so that a cycle cannot sustain one.
    const basis =
      label.from === undefined
        ? itemOf(proof.declarations, label.declaration, 'declaration')
        : itemOf(proof.labels, label.from, 'label');
    const rule = kind === 'tag' ? proof.rules.find((tag) => tag.name === name) : undefined;
    const isFormed = label.from !== undefined && label.edge !== undefined && rule?.maskedFrom?.includes(basis.name);
    ensure(basis.kind === kind && (basis.name === name || isFormed) && (label.from ?? -1) < index, unfounded);
    const origin = this.asset(basis.asset);
    if (label.from === undefined) {
      const isCovered =
        origin.column === undefined || (asset.column && (label.renamed || covers(origin.column, asset.column)));
      return ensure(origin.dataset === asset.dataset && isCovered, unfounded);
    }
    if (label.edge === undefined) {
      return ensure(origin.dataset === asset.dataset && asset.column === undefined, unfounded);
    }

    const edge = itemOf(proof.edges, label.edge, 'edge');
    const crossed = {
      VALUES: !isFormed && (!rule?.copiesOnly || edge.transformations.some(({ subtype }) => subtype === 'IDENTITY')),
      MASKED: kind === 'owner' || rule?.crossesMasking || rule?.maskedFrom,
      INDIRECT: !isFormed && rule?.crossesIndirect,
    };
    ensure(!edge.retained || (kind === 'tag' && rule?.retained !== false), unfounded);
    const [start, end] = rule?.flow === 'UPSTREAM' ? [edge.to, edge.from] : [edge.from, edge.to];
    const crosses = rule?.flow !== 'NONE' && edge.carries.some((carriage) => crossed[carriage]);
    ensure(crosses && start === basis.asset && end === label.asset, unfounded);
  }

  private checkChanges(): void {
    const { proof } = this;
    for (const { at, kind, edge, declaration, asset, fact } of proof.changes) {
      const times = new Map([
        ['EDGE_BEGAN', () => itemOf(proof.edges, edge, 'edge').since],
        ['EDGE_ENDED', () => itemOf(proof.edges, edge, 'edge').until],
        ['DECLARED', () => itemOf(proof.declarations, declaration, 'declaration').since],
        ['WITHDRAWN', () => itemOf(proof.declarations, declaration, 'declaration').until],
      ]);
      const timeOf = times.get(kind) ?? (() => itemOf(proof.assets, asset, 'asset') && at);
      const isDated =
        fact === undefined || this.facts.get(fact, 'EVENT', 'SNAPSHOT', 'COMMAND').at === timeIn(at, 'A change');
      ensure(timeOf() === at && isDated, `The change ${kind} did not happen at ${at}.`);
    }
  }

  private checkSubject(testimonies: readonly Testimony[]): void {
    const { question, run, assets, witnesses } = this.proof;
    const { kind, of, column, runId } = question;
    const wrong = 'The proof is not about what its question names.';
    if (kind === 'TAG') {
      const unmasked = this.proof.rules.filter(({ maskedAs }) => maskedAs && maskedAs === question.tag);
      const tags = [question.tag, ...unmasked.map(({ name }) => name)];
      const declares = ({ kind: sort, name }: ProofDeclaration): boolean => sort === 'tag' && tags.includes(name);
      ensure(this.proof.declarations.some(declares), wrong);
    } else if (kind === 'RUN') {
      const [witness, { inputs, outputs }] = [
        itemOf(witnesses, run?.witness, 'witness'),
        itemOf(testimonies, run?.witness, 'witness'),
      ];
      ensure(run && witness.runId === runId && canonical(witness.job) === canonical(of), wrong);
      const within = (used: Set<number>) => (index: number) => used.has(this.asset(index).dataset);
      ensure(
        run.inputs.every(within(inputs)) && run.outputs.every(within(outputs)),
        'The run did not read or write all that the proof says.',
      );
    } else {
      const dataset = this.names.datasetOf(of);
      const isSubject = (asset: ProofAsset): boolean =>
        asset.depth === 0 && asset.dataset === dataset && asset.column === column;
      ensure(kind === (column === undefined ? 'DATASET' : 'COLUMN') && assets.some(isSubject), wrong);
    }
  }

  /** Whether a period meets the question's. */
  private overlaps({ since, until }: { since: string; until?: string }, what: string): boolean {
    const start =
      this.proof.question.since === undefined ? this.asOf : timeIn(this.proof.question.since, 'The question');
    return timeIn(since, what) <= this.asOf && (until === undefined || timeIn(until, what) > start);
  }
}
