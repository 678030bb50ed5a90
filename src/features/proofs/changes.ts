// What changed in a proof's period, by the times of the facts and not of their arrival.
import { by, flatMapAll, mapAll, unique } from '../../base/collections.js';
import { formatTime, type Micros, type Period } from '../../base/time.js';
import { DATASET_EVENTS, snapshotSource } from '../../model/graph/sources.js';
import { type DatasetState, datasetKeyOf } from '../../model/graph/state.js';
import type { ReadEdge } from '../../query/reader/edges.js';
import type { Moment } from '../../query/reader/moment.js';
import type { Reader } from '../../query/reader/reader.js';
import { listDrift, type SchemaChange } from '../../query/schemas/read.js';
import { ASPECT } from '../../store/documents/subjects.js';
import type { ProofChange } from '../../verifier/format.js';
import type { AssetTable } from './asset-table.js';
import type { Citations } from './citations.js';
import { type AssetDeclaration, factsAbout } from './declarations.js';
import type { Region } from './region.js';

type Found = Omit<ProofChange, 'at' | 'fact'> & { at: Micros; facts: number[] };

export class ChangeFinder {
  constructor(
    private readonly reader: Reader,
    private readonly citations: Citations,
    private readonly table: AssetTable,
    private readonly moment: Moment,
  ) {}

  /** `edges` gives the index that each edge has in the proof. */
  async of(
    region: Region,
    edges: ReadonlyMap<ReadEdge, number>,
    declarations: readonly AssetDeclaration[],
  ): Promise<ProofChange[]> {
    if (this.moment.since === this.moment.at) return [];
    this.citations.budget.resize('changes', region.edges.size + declarations.length);
    const found = await Promise.all([
      flatMapAll(region.edges, (edge) =>
        this.ends(edge, ['EDGE_BEGAN', 'EDGE_ENDED'], { edge: edges.get(edge) }, (at) =>
          this.causesAt(edge.job, edge.to, at),
        ),
      ),
      flatMapAll(declarations.entries(), ([index, declared]) =>
        this.ends(declared.declaration, ['DECLARED', 'WITHDRAWN'], { declaration: index }, (at) =>
          factsAbout(this.citations, declared, at),
        ),
      ),
      this.ofSchemas(region),
    ]);
    return mapAll(found.flat().sort(by(({ at }) => at)), async ({ at, facts: [fact], ...change }) => ({
      at: formatTime(at),
      ...change,
      fact: fact && (await this.citations.cite(fact)),
    }));
  }

  private ends(
    { since, until }: Period,
    kinds: string[],
    subject: object,
    factsAt: (at: Micros) => Promise<number[]>,
  ): Promise<Found[]> {
    return flatMapAll([since, until].entries(), async ([index, at]) =>
      at < this.moment.since || at > this.moment.at
        ? []
        : [{ ...subject, kind: kinds[index] as string, at, facts: await factsAt(at) }],
    );
  }

  /** The command of an instant or else the facts of that instant in which a source reported on a dataset. */
  private async causesAt(source: string | undefined, key: string, at: Micros): Promise<number[]> {
    const { citations } = this;
    const { names } = (await this.reader.get(key, this.moment)).container as DatasetState;
    const subjects = source === undefined || source.startsWith(':') ? names.map((name) => name.key) : [source];
    const facts = await flatMapAll(subjects, (subject) =>
      citations.reportedAt(source ?? DATASET_EVENTS, subject, ASPECT.alive, at),
    );
    const command = await citations.commandAt(at);
    return command === undefined ? facts : [command];
  }

  private async ofSchemas({ members }: Region): Promise<Found[]> {
    const datasets = unique([...members.keys()].map(datasetKeyOf));
    const listing = listDrift(this.reader, { datasets, since: this.moment.since, until: this.moment.at });
    this.citations.budget.resize('drift', 0);
    const drift = (await listing.read(undefined, this.citations.budget.itemsLeft + 1))
      .map(([, change]) => change)
      .reverse();
    this.citations.budget.resize('drift', drift.length);
    const memberOf = ({ dataset, column, renamed }: SchemaChange): string | undefined => {
      if (column === undefined) {
        return members.has(dataset) ? dataset : [...members.keys()].find((key) => key.startsWith(dataset));
      }
      return [dataset + column, dataset + (renamed ?? column), dataset].find((key) => members.has(key));
    };
    return flatMapAll(drift, async (change) => {
      const { kind, at, source, dataset, column, before, after } = change;
      const member = memberOf(change);
      if (member === undefined) return [];
      const name = column && (await this.reader.find(dataset + column, this.moment))?.state.name;
      const detail = [name, [before, after].filter(Boolean).join(' → ')].filter(Boolean).join(': ') || undefined;
      const reporter = source.snapshot === undefined ? source.job : snapshotSource(source.snapshot);
      const facts = await this.causesAt(reporter, dataset, at);
      return [{ kind, at, asset: this.table.indexOf(member), detail, facts }];
    });
  }
}
