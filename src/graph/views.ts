import type DataLoader from 'dataloader';
import { loaderOf } from '../common/loader.js';
import { statement } from '../neo4j/statements.js';
import type { Drift } from '../schemas/drift.js';
import type { DatasetView } from './state.js';
import type { Step } from './step.js';

const LOAD = statement<{ key: string; dataset: string; columns: string[]; drift: string[] }>('graph/load-views');

export interface StoredView extends DatasetView {
  /** Oldest first. */
  drift: Drift[];
}

/** The datasets of the graph, as they were before a step and as they are after it. */
export class Views {
  private readonly derived = new Map<string, StoredView>();
  private readonly loader: DataLoader<string, StoredView | undefined>;

  constructor(private readonly step: Step) {
    this.loader = loaderOf((keys) => this.load(keys));
  }

  stored(key: string): Promise<StoredView | undefined> {
    return this.loader.load(key);
  }

  async current(key: string): Promise<StoredView | undefined> {
    return this.derived.get(key) ?? this.stored(key);
  }

  /** The dataset that a name belongs to. */
  async ofName(name: string): Promise<StoredView | undefined> {
    const { dataset } = await this.step.dataset(name);
    return dataset === undefined ? undefined : this.current(dataset);
  }

  /** Spares the look-up of a dataset that is known to be new. */
  markAbsent(key: string): void {
    this.loader.prime(key, undefined);
  }

  set(view: StoredView): void {
    this.derived.set(view.dataset.key, view);
  }

  /** The JSON of a stored view, if it is at hand. */
  textOf(key: string): string | undefined {
    return this.step.cache.get(`view ${key}`)?.json;
  }

  /** Tells the cache what the graph now holds under a key. */
  remember(key: string, view: StoredView | undefined, json: string): void {
    this.step.cache.set(`view ${key}`, view, json);
  }

  private async load(keys: readonly string[]): Promise<Map<string, StoredView | undefined>> {
    const views = new Map<string, StoredView | undefined>();
    for (const key of keys) {
      const cached = this.step.cache.get<StoredView | undefined>(`view ${key}`);
      if (cached) views.set(key, cached.value);
    }
    const missing = keys.filter((key) => !views.has(key));
    for (const { key, dataset, columns, drift } of missing.length > 0
      ? await this.step.cypher.run(LOAD, { keys: missing })
      : []) {
      const text = `{"dataset":${dataset},"columns":[${columns.join()}],"drift":[${drift.join()}]}`;
      views.set(key, JSON.parse(text) as StoredView);
      this.step.cache.set(`view ${key}`, views.get(key), text);
    }
    return views;
  }
}
