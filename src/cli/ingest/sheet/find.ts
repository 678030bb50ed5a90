// From the names in a sheet to assets, and what each has now.
import { distance } from 'fastest-levenshtein';
import type { Naming, SheetRow } from '../../../../ingestors/formats/sheet/rows.js';
import { by, groupBy, uniqueBy } from '../../../base/collections.js';
import { LIMITS } from '../../../base/limits.js';
import { listed } from '../../../base/text.js';
import type { Client } from '../../../client/client.js';
import type { FileProblem } from '../../../model/files/entries.js';
import { askAll, type Call } from '../../bulk.js';

interface Named {
  namespace: string;
  name: string;
  dataset?: { name: string };
}

export interface Asset extends Named {
  id: string;
  description: string | null;
  tags: { name: string; inherited: boolean }[];
  owners: { name: string; inherited: boolean }[];
}

export type FoundRow = SheetRow & { asset: Asset };

const NAMED = 'namespace name ... on Column { dataset { name } }';
const ASSET = `id ${NAMED} description tags { name inherited } owners { name inherited }`;
const NAMES_PER_REQUEST = 250;
const MOST_SUGGESTIONS = 3;
const COMPARED_LENGTH = 200;

function fullName({ name, dataset }: Named): string {
  return dataset ? `${dataset.name}.${name}` : name;
}

function suggesting(names: readonly string[]): string {
  return names.length > 0 ? `. Did you mean ${names.slice(0, MOST_SUGGESTIONS).join(' or ')}?` : '';
}

function lookup({ name, namespace, kind }: Naming): Call {
  return {
    field: 'lookup',
    arguments: { name: ['String!', name], namespace: ['String', namespace], kinds: ['[AssetKind!]', kind && [kind]] },
    selection: `matches { ${ASSET} } suggestions { ${NAMED} }`,
  };
}

/** The asset, or why there is none. */
function onlyMatch(
  named: Naming,
  { matches, suggestions }: { matches: Asset[]; suggestions: Named[] },
): Asset | string {
  const [match, rival] = matches;
  if (match && !rival) return match;
  const typed = JSON.stringify(named.name);
  if (match) {
    const meanings = listed(matches.map((asset) => `${fullName(asset)} in ${asset.namespace}`));
    return `${typed} could mean ${meanings}. Give more of its name, or its namespace`;
  }
  const place = named.namespace === undefined ? '' : ` in ${named.namespace}`;
  return `no ${named.kind?.toLowerCase() ?? 'asset'}${place} is named ${typed}${suggesting(suggestions.map(fullName))}`;
}

async function findNamed(client: Client, rows: readonly SheetRow[]): Promise<Map<SheetRow, Asset | string>> {
  const groups = [...groupBy(rows, ({ named }) => JSON.stringify(named)).values()];
  const calls = groups.map(([{ named }]) => lookup(named));
  const answers = await askAll<Parameters<typeof onlyMatch>[1]>(client, calls, NAMES_PER_REQUEST);
  return new Map(
    groups.flatMap((group, index) => {
      const found = onlyMatch(group[0].named, answers[index] as (typeof answers)[number]);
      return group.map((row) => [row, found] as const);
    }),
  );
}

function nearest(column: string, names: readonly string[]): string[] {
  const typed = column.toLowerCase().slice(0, COMPARED_LENGTH);
  return names
    .map((name) => ({ name, edits: name.toLowerCase().includes(typed) ? 2 : distance(typed, name.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, typed.length / 3))
    .sort(by(({ edits }) => edits))
    .map(({ name }) => name);
}

async function columnNames(client: Client, datasets: readonly Asset[]): Promise<Map<string, string[]>> {
  const distinct = uniqueBy(datasets, ({ id }) => id);
  const selection = `... on Dataset { columns(first: ${LIMITS.pageSize}) { nodes { name } } }`;
  const answers = await askAll<{ columns: { nodes: Named[] } } | null>(
    client,
    distinct.map(({ id }) => ({ field: 'node', arguments: { id: ['ID!', id] }, selection })),
    LIMITS.itemsPerAnswer / LIMITS.pageSize - 1,
  );
  return new Map(distinct.map(({ id }, index) => [id, answers[index]?.columns.nodes.map(({ name }) => name) ?? []]));
}

/** Puts each row's column in place of its dataset. */
async function findColumns(client: Client, found: Map<SheetRow, Asset | string>): Promise<void> {
  const wanted = [...found].flatMap(([row, dataset]) =>
    row.column === undefined || typeof dataset === 'string' ? [] : { row, dataset, column: row.column },
  );
  const calls = wanted.map(
    ({ dataset: { namespace, name }, column }): Call => ({
      field: 'column',
      arguments: { namespace: ['String!', namespace], dataset: ['String!', name], name: ['String!', column] },
      selection: ASSET,
    }),
  );
  const answers = await askAll<Asset | null>(client, calls, NAMES_PER_REQUEST);
  const lacking = wanted.filter((_, index) => !answers[index]).map(({ dataset }) => dataset);
  const names = await columnNames(client, lacking);
  for (const [index, { row, dataset, column }] of wanted.entries()) {
    const hint = (): string => suggesting(nearest(column, names.get(dataset.id) ?? []));
    found.set(row, answers[index] ?? `${dataset.name} has no column ${JSON.stringify(column)}${hint()}`);
  }
}

export async function findAssets(
  client: Client,
  rows: readonly SheetRow[],
  problems: FileProblem[],
): Promise<FoundRow[]> {
  const found = await findNamed(client, rows);
  await findColumns(client, found);
  return rows.flatMap((row) => {
    const asset = found.get(row) as Asset | string;
    if (typeof asset !== 'string') return { ...row, asset };
    problems.push({ kind: 'error', where: row.where, message: asset });
    return [];
  });
}
