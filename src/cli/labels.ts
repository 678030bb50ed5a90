// What the tag and owner commands share: why an asset has a label, and which assets have one.

import { distance } from 'fastest-levenshtein';
import { groupBy } from '../base/collections.js';
import { count } from '../base/text.js';
import { allNodes, type Client } from '../client/client.js';
import type { AppliedOwner, AppliedTag, Asset, AssetFilter, Declaration } from '../client/generated.js';
import { ASSET, fullName, namer } from './assets.js';
import { describeOrigin } from './git.js';
import { printable, style } from './terminal.js';
import { paragraphs, section, table, time, via } from './text.js';

export interface Holders {
  datasets: Asset[];
  columns: Asset[];
  jobs: Asset[];
}

const MOST_SUGGESTIONS = 3;

export const DECLARATION = '... on Declaration { actor job { name } at reason policy { number commit author } }';
const ORIGINS = `... on AssetConnection { totalCount nodes { ${ASSET} } }`;
const LABEL_HOP = `... on LineageEdge { from { ${ASSET} } to { ${ASSET} } expression }`;
export const APPLIED_TAG = `... on AppliedTag {
  name inherited awaitingReview origins(first: 1) { ${ORIGINS} } path { ${LABEL_HOP} } declarations { ${DECLARATION} } }`;
export const APPLIED_OWNER = `... on AppliedOwner {
  name inherited awaitingReview origins(first: 1) { ${ORIGINS} } path { ${LABEL_HOP} } declarations { ${DECLARATION} } }`;

const HOLDERS = {
  datasets: `query DatasetsWith($filter: AssetFilter, $after: String) {
    page: datasets(filter: $filter, first: 1000, after: $after) { nodes { ${ASSET} } pageInfo { hasNextPage endCursor } } }`,
  columns: `query ColumnsWith($filter: AssetFilter, $after: String) {
    page: columns(filter: $filter, first: 1000, after: $after) { nodes { ${ASSET} } pageInfo { hasNextPage endCursor } } }`,
  jobs: `query JobsWith($filter: AssetFilter, $after: String) {
    page: jobs(filter: $filter, first: 1000, after: $after) { nodes { ${ASSET} } pageInfo { hasNextPage endCursor } } }`,
} as const;

export function describeDeclaration({ actor, job, at, reason, policy }: Declaration): string {
  const written = policy && describeOrigin(policy);
  const ofPolicy =
    policy && `version ${policy.number} of the policy (${written ? `written ${written}` : `applied by ${actor}`})`;
  const author = ofPolicy ?? (job ? `the job ${job.name}` : (actor ?? 'a dataset event'));
  return `by ${author}, ${time(at)}${reason ? `: ${reason}` : ''}`;
}

/** Says who declared a label and where, and then each hop that it took. `upstream` draws the hops against the edges. */
export function explain(label: AppliedTag | AppliedOwner, { upstream = false } = {}): string[] {
  const { inherited, origins, declarations, path, awaitingReview } = label;
  const [origin] = origins?.nodes ?? [];
  const place = origin && (inherited || origin.type === 'Dataset') ? ` on ${fullName(origin)}` : '';
  const others = (origins?.totalCount ?? 1) - 1;
  return [
    ...declarations.map((declaration) => `declared${place} ${describeDeclaration(declaration)}`),
    ...(path ?? []).map(({ from, to, expression }) =>
      `${upstream ? `← ${fullName(from)}` : `→ ${fullName(to)}`}  ${via(expression ? [expression] : [])}`.trimEnd(),
    ),
    ...(others > 0 ? [style.dim(`it also comes from ${count(others, 'other asset')}`)] : []),
    ...(awaitingReview ? [style.yellow('kept through a likely rename, which awaits review')] : []),
  ];
}

/** Adds similar names to "nothing found", since a mistyped tag or owner must not look like an all-clear. */
export function describeUnused(sentence: string, typed: string, known: { name: string }[]): string {
  const text = typed.toLowerCase();
  const names = known.map(({ name }) => name);
  const near = names.filter((name) => name.toLowerCase().includes(text) || distance(name.toLowerCase(), text) <= 2);
  const unsure = near.length > 0 && !names.includes(typed);
  return printable(unsure ? `${sentence} Did you mean ${near.slice(0, MOST_SUGGESTIONS).join(' or ')}?` : sentence);
}

export async function readHolders(client: Client, filter: AssetFilter): Promise<Holders> {
  const read = (kind: keyof Holders): Promise<Asset[]> =>
    allNodes<Asset>(async (after) => (await client.graphql(HOLDERS[kind], { filter, after })).page);
  return { datasets: await read('datasets'), columns: await read('columns'), jobs: await read('jobs') };
}

export function describeHolders(
  { datasets, columns, jobs }: Holders,
  heading: string = 'Datasets and their columns',
): string[] {
  const columnsOf = groupBy(columns, (column) => column.dataset?.id ?? '');
  // A column can have an owner that its dataset lacks.
  const parents = columns.map(
    (column): Asset => ({ ...column, ...column.dataset, type: 'Dataset', dataset: undefined }),
  );
  const all = [...new Map([...datasets, ...parents].map((dataset) => [dataset.id, dataset])).values()];
  const name = namer(all);
  const rows = all.map((dataset) => [name(dataset), (columnsOf.get(dataset.id) ?? []).map(ownName).join(', ')]);
  return paragraphs(section(heading, table(rows)), section('Jobs', jobs.map(namer(jobs))));
}

function ownName(asset: Asset): string {
  return asset.name;
}
