import type DataLoader from 'dataloader';
import { getOrAdd, isDefined, mapInBatches, required, unique } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { KEYS_AT_ONCE, loaderOf } from '../../base/loader.js';
import type { Reread } from '../../model/facts/reports.js';
import type { Finding } from '../../model/findings/finding.js';
import {
  type AssetState,
  type ColumnState,
  type DatasetState,
  datasetKeyOf,
  isColumnKey,
  type JobState,
} from '../../model/graph/state.js';
import type { Naming } from '../../model/identity/naming.js';
import type { Label } from '../../model/labels/labels.js';
import type { Run } from '../../model/runs/run.js';
import type { DocumentCache } from '../../store/documents/cache.js';
import { Contents } from '../../store/documents/contents.js';
import { Records } from '../../store/documents/records.js';
import { FINDINGS, RECORDS, RUNS } from '../../store/documents/tables.js';
import type { Storage } from '../../store/documents/timeline.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { assetMoment, type Moment, momentKey } from './moment.js';

/** A node as statements return it, for `Reader.admit`. */
export type NodeRow = [detail: string, labels: Label[]];

const LOAD_COLUMNS = statement<{ key: string; columns: NodeRow[] }>('apply/graph/load-columns');

interface StoredNode {
  state: AssetState;
  labels: Label[];
  /** The asset as it was last asked for, kept because an answer names the same asset many times. */
  asset?: Asset;
}

/** A dataset, column or job, read for a moment. */
export interface Asset<S extends AssetState = AssetState> {
  key: string;
  state: S;
  /** For a column, its dataset. Else the same as `state`. */
  container: DatasetState | JobState;
  /** The labels that the asset has now, whatever the moment. */
  presentLabels: Label[];
  moment: Moment;
}

export type Dataset = Asset<DatasetState>;
export type Column = Asset<ColumnState>;
export type Job = Asset<JobState>;

export function isA<K extends AssetState['kind']>(kind: K, asset: Asset): asset is Asset<AssetState & { kind: K }> {
  return asset.state.kind === kind;
}

export interface ReaderOptions {
  cypher: Cypher;
  naming: Naming;
  reread: Reread;
  /** Used only for contents, which never change. */
  cache?: DocumentCache;
  /** How many assets and edges the reader may read, since it keeps them all in memory. */
  most?: number;
  /** A step whose unsaved documents the reader must see. */
  step?: Pick<Reader, 'records' | 'runs' | 'findings' | 'contents'>;
}

/** The store as one request sees it. Its loads are batched, and each thing is read once. */
export class Reader implements Storage {
  readonly cypher: Cypher;
  readonly naming: Naming;
  readonly reread: Reread;
  readonly records: Records;
  readonly runs: Records<Run>;
  readonly findings: Records<Finding>;
  readonly contents: Contents;
  private readonly memos = new Map<string, unknown>();
  private readonly nodes = new Map<string, StoredNode>();
  private readonly nodeKeys: DataLoader<string, string | undefined>;
  private readonly columnKeys: DataLoader<string, string[] | undefined>;
  private readonly most: number;
  private held = 0;

  constructor({ cypher, naming, reread, cache, most = Number.POSITIVE_INFINITY, step }: ReaderOptions) {
    this.most = most;
    this.cypher = cypher;
    this.naming = naming;
    this.reread = reread;
    this.records = step?.records ?? new Records(cypher, RECORDS);
    this.runs = step?.runs ?? new Records(cypher, RUNS);
    this.findings = step?.findings ?? new Records(cypher, FINDINGS);
    this.contents = step?.contents ?? new Contents(cypher, cache);
    this.nodeKeys = loaderOf(async (keys) => {
      const rows = await cypher.run(LOAD_ASSETS, { keys });
      return new Map(rows.map(({ key, detail, labels }) => [key, this.admit(detail, labels)]));
    });
    this.columnKeys = loaderOf(async (keys) => {
      const rows = await cypher.run(LOAD_COLUMNS, { keys });
      return new Map(rows.map(({ key, columns }) => [key, columns.map((column) => this.admit(...column))]));
    });
  }

  /** Caches a node that some statement returned, and returns its key. */
  admit(detail: string, labels: Label[]): string {
    const state = JSON.parse(detail) as AssetState;
    if (this.nodes.has(state.key)) return state.key;
    this.hold(1);
    this.nodes.set(state.key, { state, labels });
    return state.key;
  }

  /** A node that is known to have been read, as the dataset of any column that this reader gave out has. */
  admitted(key: string): Pick<StoredNode, 'state' | 'labels'> {
    return required(this.nodes.get(key), 'an asset that was read');
  }

  /** Counts assets or edges that are about to be kept. */
  hold(count: number): void {
    this.checkRoom(count);
    this.held += count;
  }

  /** Refuses at once what would be refused after much reading. */
  checkRoom(count: number): void {
    if (this.held + count <= this.most) return;
    throw new InvalidInput(
      `The answer needs more than ${this.most.toLocaleString('en')} assets and edges. Ask for less, or give the server a larger heap.`,
    );
  }

  memo<T>(key: string, make: () => T): T {
    return getOrAdd(this.memos, key, make) as T;
  }

  async all<S extends AssetState = AssetState>(keys: Iterable<string>, moment: Moment): Promise<Asset<S>[]> {
    const wanted = [...keys];
    const missing = unique([...wanted, ...wanted.map(datasetKeyOf)]).filter((key) => !this.nodes.has(key));
    await mapInBatches(missing, KEYS_AT_ONCE, (key) => this.nodeKeys.load(key));
    return wanted.map((key) => this.loaded<S>(key, moment)).filter(isDefined);
  }

  async find<S extends AssetState = AssetState>(key: string, moment: Moment): Promise<Asset<S> | undefined> {
    return this.loaded<S>(key, moment) ?? (await this.all<S>([key], moment))[0];
  }

  /** As `find`, for a key that the graph itself gave, so a missing asset is an error. */
  async get<S extends AssetState = AssetState>(key: string, moment: Moment): Promise<Asset<S>> {
    return required(await this.find<S>(key, moment), `the asset ${key}, which may just have been merged`);
  }

  /** As `get`, but without a promise if the asset is loaded, which GraphQL executes several times faster. */
  soon<S extends AssetState = AssetState>(key: string, moment: Moment): Asset<S> | Promise<Asset<S>> {
    return this.loaded<S>(key, moment) ?? this.get<S>(key, moment);
  }

  /** The columns that were known at the dataset's moment, removed ones too, in today's order. */
  columnsOf({ key, moment }: Asset): Promise<readonly Column[]> {
    return this.memo(`columns ${key} ${momentKey(moment)}`, async () => {
      const columns = await this.all<ColumnState>((await this.columnKeys.load(key)) ?? [], moment);
      return columns.filter(({ state }) => state.since <= moment.at);
    });
  }

  private loaded<S extends AssetState>(key: string, moment: Moment): Asset<S> | undefined {
    const node = this.nodes.get(key);
    if (node?.asset?.moment === assetMoment(moment)) return node.asset as Asset<S>;
    const container = (isColumnKey(key) ? this.nodes.get(datasetKeyOf(key)) : node)?.state as Asset['container'];
    if (!node || !container) return undefined;
    const { state, labels: presentLabels } = node;
    node.asset = { key, state, container, presentLabels, moment: assetMoment(moment) };
    return node.asset as Asset<S>;
  }
}

export const LOAD_ASSETS = statement<{ key: string; detail: string; labels: string[] }>('query/reader/load-assets');
