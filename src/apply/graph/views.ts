import type DataLoader from 'dataloader';
import { required } from '../../base/collections.js';
import { loaderOf } from '../../base/loader.js';
import { type Outline, outlineOf } from '../../model/graph/outline.js';
import type { DatasetView } from '../../model/graph/state.js';
import type { Drift } from '../../model/schemas/drift.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Step } from './step.js';

const LOAD = statement<{ key: string; dataset: string; columns: string[]; drift: string[] }>('apply/graph/load-views');

export interface StoredView extends DatasetView {
  /** Oldest first. */
  drift: Drift[];
}

/** Builds the JSON of a `DatasetView` from the JSON of its parts, without parsing them. */
export function viewText(dataset: string, columns: readonly string[]): string {
  return `{"dataset":${dataset},"columns":[${columns.join()}]}`;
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

  /** An outline is cached apart from its view, which takes several times as long to parse. */
  async outlineOfName(name: string): Promise<Outline> {
    const { dataset: key } = await this.step.dataset(name);
    const isStored = key !== undefined && !this.derived.has(key);
    const cached = isStored ? this.step.cache.get<Outline>(`outline ${key}`)?.value : undefined;
    if (cached) return cached;
    const outline = outlineOf(required(await this.ofName(name), `the dataset of ${name}`));
    if (isStored) this.rememberOutline(key, outline);
    return outline;
  }

  /** Spares the look-up of a dataset that is known to be new. */
  markAbsent(key: string): void {
    this.loader.prime(key, undefined);
  }

  set(view: StoredView): void {
    this.derived.set(view.dataset.key, view);
  }

  /** The JSON of a stored view without its drift, if it is cached. */
  textOf(key: string): string | undefined {
    return this.step.cache.views.get(key);
  }

  /** Tells the cache what the graph now holds under a key. */
  remember(key: string, view: StoredView | undefined, json: string): void {
    this.step.cache.views.set(key, json);
    this.step.cache.drift.set(key, view?.drift ?? []);
    this.rememberOutline(key, view && outlineOf(view));
  }

  private rememberOutline(key: string, outline: Outline | undefined): void {
    this.step.cache.set(`outline ${key}`, outline, outline ? JSON.stringify(outline) : '');
  }

  private async load(keys: readonly string[]): Promise<Map<string, StoredView | undefined>> {
    const views = new Map<string, StoredView | undefined>();
    const { cache, cypher } = this.step;
    const parsed = (text: string, drift: Drift[]): StoredView => ({ ...(JSON.parse(text) as DatasetView), drift });
    for (const key of keys) {
      const [text, drift] = [this.textOf(key), cache.drift.get(key)];
      if (text !== undefined && drift) views.set(key, text === '' ? undefined : parsed(text, drift));
    }
    const missing = keys.filter((key) => !views.has(key));
    if (missing.length === 0) return views;
    for (const { key, dataset, columns, drift } of await cypher.run(LOAD, { keys: missing })) {
      const [text, changes] = [viewText(dataset, columns), drift.map((json) => JSON.parse(json) as Drift)];
      views.set(key, parsed(text, changes));
      cache.views.set(key, text);
      cache.drift.set(key, changes);
    }
    return views;
  }
}
