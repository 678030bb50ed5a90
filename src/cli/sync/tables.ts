// The tags of one warehouse's tables, as the server has them.

import { getOrAdd, required, unique, uniqueBy } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { textAt } from '../../base/json.js';
import { allNodes, type Client } from '../../client/client.js';
import type { SyncedAsset, SyncedDataset } from '../../client/generated.js';
import { isSeries } from '../../model/identity/parts.js';
import { addressOf } from '../../model/identity/platforms.js';
import type { Policy } from '../../model/policy/format.js';
import { askEach } from '../bulk.js';
import { withMeanings } from './meanings.js';
import type { SyncRules } from './rules.js';

export interface TaggedColumn {
  /** A nested field counts for the column that holds it, since that is all a warehouse can restrict. */
  name: string;
  /** The full names of the columns and nested fields behind this one, since a dot may also be part of a plain name. */
  paths: Set<string>;
  /** Possible tags count too, since nothing rules out that their values are there. */
  tags: Set<string>;
  /** Those of its tags that were declared on it or its table, and did not come from another column. */
  declared: Set<string>;
  /** The tags that the column had and has lost. */
  former: Set<string>;
  removed: boolean;
}

export interface TaggedTable {
  name: string;
  /** It decides which statement alters it. Only `addKinds` tells the rarer ones. */
  kind: 'TABLE' | (typeof KINDS)[number][0];
  /** Tags declared on the table as a whole. */
  whole: string[];
  /** Tags that it or some of its columns only possibly have. */
  possible: string[];
  /** Tags that any of its columns may have, and in lower case the columns that the server knows and judges singly. */
  throughout?: { tags: string[]; known: Set<string> };
  columns: Map<string, TaggedColumn>;
}

const SYNCED_DATASET = '... on Dataset { id namespace name kind otherNames { namespace name } }';
const SYNCED_ASSET = `... on Asset { name removedAt ... on Column { dataset { ${SYNCED_DATASET} } } }`;
const STATE = `query State($tags: [String!]) {
  namingRules namespaces { name }
  labelState(tags: $tags) { cursor assets { tags possibleTags asset {
    ${SYNCED_ASSET} tags { name inherited } ... on Dataset { ${SYNCED_DATASET} possibleThroughout } } } }
}`;
const KNOWN = `query KnownColumns($id: ID!, $after: String) {
  node(id: $id) { ... on Dataset { columns(first: 2000, after: $after) { nodes { name } pageInfo { hasNextPage endCursor } } } }
}`;
const LOSSES = `query Losses($tags: [String!], $after: String) {
  audit(filter: { kinds: [TAG_REMOVED, POSSIBLE_TAG_REMOVED], tags: $tags }, first: 5000, after: $after) {
    nodes { tag asset { ${SYNCED_ASSET} } } pageInfo { hasNextPage endCursor } }
}`;

const STOPS = `query Stops($namespace: String!, $dataset: String!, $name: String!) {
  result: column(namespace: $namespace, dataset: $dataset, name: $name) { blocks { tag } ruledOut { tag } } }`;

const FACETS = `query TableFacets($namespace: String!, $name: String!) {
  result: dataset(namespace: $namespace, name: $name) { kind facets } }`;

const COLUMNS_PER_REQUEST = 250;
/** The first that fits counts, since a dynamic table may also be an Iceberg table. */
const KINDS = [
  ['MATERIALIZED_VIEW', /materiali[sz]ed.view/i],
  ['VIEW', /view/i],
  ['DYNAMIC', /dynamic/i],
  ['STREAMING', /streaming/i],
  ['ICEBERG', /iceberg/i],
] as const;

function kindIn(texts: readonly (string | null | undefined)[]): TaggedTable['kind'] {
  return KINDS.find(([, pattern]) => pattern.test(texts.join(' ')))?.[0] ?? 'TABLE';
}

export interface Place {
  table: string;
  column: string;
}

const keyOf = ({ table, column }: Place): string => JSON.stringify([table, column]);

export class TaggedTables {
  readonly all = new Map<string, TaggedTable>();
  private readonly address: string;

  private constructor(
    private readonly client: Client,
    readonly rules: SyncRules,
    readonly policy: Policy,
    readonly namespace: string,
    readonly cursor: string,
  ) {
    this.address = addressOf(namespace);
  }

  static async read(client: Client, written: SyncRules): Promise<TaggedTables> {
    const { rules, policy } = await withMeanings(client, written);
    const ruled = rules.rules.map(({ tag }) => tag);
    // In a view that the server has not seen, a mask turns these into tags that have a rule.
    const unmasked = Object.entries(policy.tags ?? {}).filter(([, { maskedAs = '' }]) => ruled.includes(maskedAs));
    const tags = unique([...ruled, ...unmasked.map(([tag]) => tag)]);
    const { namingRules, namespaces, labelState } = await client.graphql(STATE, { tags });
    const { namespaceAliases } = namingRules as { namespaceAliases: Record<string, string> };
    const namespace = new Map(Object.entries(namespaceAliases)).get(rules.namespace) ?? rules.namespace;
    const tables = new TaggedTables(client, rules, policy, namespace, labelState.cursor);
    for (const { asset, tags: held, possibleTags } of labelState.assets) {
      const declared = held.filter((tag) => asset.tags.some(({ name, inherited }) => name === tag && !inherited));
      for (const column of tables.columnsFor(asset)) {
        for (const tag of [...held, ...possibleTags]) column.tags.add(tag);
        for (const tag of declared) column.declared.add(tag);
      }
      for (const table of asset.dataset && !asset.removedAt ? tables.tablesFor(asset.dataset) : []) {
        table.possible = unique([...table.possible, ...possibleTags]);
      }
      if (!asset.otherNames) continue;
      for (const table of tables.tablesFor(asset)) {
        table.whole = declared;
        if (asset.removedAt) continue;
        table.possible = unique([...table.possible, ...possibleTags]);
        const throughout = tags.filter((tag) => asset.possibleThroughout.includes(tag));
        if (throughout.length === 0) continue;
        table.throughout = { tags: throughout, known: await tables.knownColumns(asset) };
      }
    }
    // A misspelt namespace has no tags, so the plan would lift every restriction.
    if (tables.all.size === 0 && namespaces.every(({ name }) => addressOf(name) !== tables.address)) {
      throw new InvalidInput(
        `The server has no namespace ${namespace}. It has ${namespaces.map(({ name }) => name).join(', ') || 'none'}.`,
      );
    }
    return tables;
  }

  /** Notes the tags that columns have lost since a cursor, or ever. */
  async addLosses(since: string | undefined): Promise<void> {
    const tags = unique(this.rules.rules.map(({ tag }) => tag));
    const losses = await allNodes(
      async (after) => (await this.client.graphql(LOSSES, { tags, after: after ?? since })).audit,
    );
    for (const { tag, asset } of losses) {
      if (asset && tag !== null) for (const column of this.columnsFor(asset)) column.former.add(tag);
    }
  }

  /** Tells the kinds of table apart, by what their producers and dbt say. */
  async addKinds(): Promise<void> {
    const tables = [...this.all.values()];
    const asked = tables.map(({ name }) => ({ namespace: this.namespace, name }));
    const answers = await askEach(this.client, FACETS, asked, COLUMNS_PER_REQUEST);
    for (const [index, table] of tables.entries()) {
      const { kind, facets } = answers[index] ?? {};
      const settings = ['materialized', 'table_format'].map((key) => textAt(facets, 'dbt_model', 'config', key));
      table.kind = kindIn([
        kind ?? table.kind,
        textAt(facets, 'datasetType', 'subType'),
        textAt(facets, 'storage', 'storageLayer'),
        ...settings,
      ]);
    }
  }

  /** Returns a test of whether a steward has blocked or ruled out a tag on one of these columns, if any has. */
  async stopsAmong(places: readonly Place[]): Promise<((place: Place, tag: string) => boolean) | undefined> {
    const distinct = uniqueBy(places, keyOf);
    const asked = distinct.map(({ table, column }) => ({ namespace: this.namespace, dataset: table, name: column }));
    const answers = await askEach(this.client, STOPS, asked, COLUMNS_PER_REQUEST);
    if (answers.every((answer) => !answer || answer.blocks.length + answer.ruledOut.length === 0)) return undefined;
    const stops = new Map(distinct.map((place, index) => [keyOf(place), answers[index]]));
    return (place, tag) => {
      const { blocks = [], ruledOut = [] } = stops.get(keyOf(place)) ?? {};
      return [...blocks, ...ruledOut].some((stop) => stop.tag === tag);
    };
  }

  private async knownColumns({ id }: SyncedDataset): Promise<Set<string>> {
    const columns = await allNodes(async (after) =>
      required((await this.client.graphql(KNOWN, { id, after })).node?.columns, 'dataset'),
    );
    return new Set(columns.map(({ name }) => name.toLowerCase()));
  }

  private tablesFor(dataset: SyncedDataset): TaggedTable[] {
    const names = [dataset, ...dataset.otherNames].filter(
      (name) => addressOf(name.namespace) === this.address && !isSeries(name),
    );
    return names.map(({ name }) =>
      getOrAdd(this.all, name, () => ({
        name,
        kind: kindIn([dataset.kind]),
        whole: [],
        possible: [],
        columns: new Map(),
      })),
    );
  }

  private columnsFor({ name: path, removedAt, dataset }: SyncedAsset): TaggedColumn[] {
    return (dataset ? this.tablesFor(dataset) : []).map(({ columns }) => {
      const name = path.split('.')[0] as string;
      const column = getOrAdd(columns, name, () => ({
        name,
        paths: new Set<string>(),
        tags: new Set<string>(),
        declared: new Set<string>(),
        former: new Set<string>(),
        removed: true,
      }));
      column.paths.add(path);
      column.removed &&= removedAt !== null;
      return column;
    });
  }
}
