// What the tag and owner commands share: why an asset has a label, and which assets have one.
import { allNodes, type Client, PAGE_INFO, type Page } from '../client/client.js';
import { ASSET, type Asset, COLUMN, DATASET_OR_JOB, fullName, namer } from './assets.js';
import { style } from './terminal.js';
import { groupBy, paragraphs, section, table, time } from './text.js';

export interface Declaration {
  actor: string | null;
  job: { name: string } | null;
  at: string;
  reason: string | null;
}

export interface AppliedLabel {
  name: string;
  inherited: boolean;
  awaitingReview: boolean;
  path: { from: Asset; to: Asset }[] | null;
  declarations: Declaration[];
}

export interface Holders {
  datasets: Asset[];
  columns: Asset[];
  jobs: Asset[];
}

export const DECLARATION = 'actor job { name } at reason';
export const APPLIED_LABEL = `name inherited awaitingReview
  path { from { ${ASSET} } to { ${ASSET} } } declarations { ${DECLARATION} }`;

export function describeDeclaration({ actor, job, at, reason }: Declaration): string {
  const author = job ? `the job ${job.name}` : (actor ?? 'a dataset event');
  return `by ${author}, ${time(at)}${reason ? `: ${reason}` : ''}`;
}

/** The way a label came, and who declared it. */
export function explain({ path, declarations, awaitingReview }: AppliedLabel): string[] {
  const [first] = path ?? [];
  const steps = first ? [first.from, ...(path ?? []).map((edge) => edge.to)] : [];
  return [
    ...(steps.length > 0 ? [`along ${steps.map(fullName).join(' → ')}`] : []),
    ...declarations.map((declaration) => `declared ${describeDeclaration(declaration)}`),
    ...(awaitingReview ? [style.yellow('kept through a likely rename, which awaits review')] : []),
  ];
}

export async function readHolders(client: Client, filter: object): Promise<Holders> {
  const read = (field: keyof Holders, selection: string): Promise<Asset[]> =>
    allNodes(async (after) => {
      const query = `query Holders($filter: AssetFilter, $after: String) {
        page: ${field}(filter: $filter, first: 1000, after: $after) { nodes { ${selection} } ${PAGE_INFO} }
      }`;
      return (await client.graphql<{ page: Page<Asset> }>(query, { filter, after })).page;
    });
  return {
    datasets: await read('datasets', DATASET_OR_JOB),
    columns: await read('columns', COLUMN),
    jobs: await read('jobs', DATASET_OR_JOB),
  };
}

export function describeHolders({ datasets, columns, jobs }: Holders): string[] {
  const columnsOf = groupBy(columns, (column) => column.dataset?.id ?? '');
  // A column can have an owner that its dataset lacks.
  const parents = columns.map((column): Asset => ({ ...column, ...column.dataset, dataset: undefined }));
  const all = [...new Map([...datasets, ...parents].map((dataset) => [dataset.id, dataset])).values()];
  const name = namer(all);
  const rows = all.map((dataset) => [name(dataset), (columnsOf.get(dataset.id) ?? []).map(ownName).join(', ')]);
  return paragraphs(section('Datasets and their columns', table(rows)), section('Jobs', jobs.map(namer(jobs))));
}

function ownName(asset: Asset): string {
  return asset.name;
}
