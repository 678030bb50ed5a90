// What a sheet would change. The server journals every command, so those that would change nothing are not sent.

import { groupBy, unique } from '../../../base/collections.js';
import type { Client } from '../../../client/client.js';
import type { SheetAsset } from '../../../client/generated.js';
import type { Root } from '../../../client/operations.js';
import type { FileProblem } from '../../../model/files/entries.js';
import { askEach } from '../../bulk.js';
import type { FoundRow } from './find.js';

/** One thing that a row says of its asset. */
export interface Statement {
  where: string;
  asset: SheetAsset;
  kind: 'tag' | 'owner' | 'steward' | 'description';
  text: string;
}

const LABELS = `query SheetLabels($id: ID!) { result: node(id: $id) { ... on Asset {
  tags { name inherited origins(first: 1) { nodes { id } } declarations { source } }
  owners { name inherited origins(first: 1) { nodes { id } } declarations { source } role } } } }`;
const ASSETS_PER_REQUEST = 250;

function statementsOf({ where, asset, tags, owners, stewards, description }: FoundRow): Statement[] {
  const said = (kind: Statement['kind'], texts: string[]): Statement[] =>
    texts.map((text) => ({ where, asset, kind, text }));
  return [
    ...said('tag', tags),
    ...said('owner', owners),
    // A name has one role on an asset.
    ...said('steward', stewards).filter(({ text }) => !owners.includes(text)),
    ...said('description', description === undefined ? [] : [description]),
  ];
}

function listOf({ kind }: Statement): 'tags' | 'owners' {
  return kind === 'tag' ? 'tags' : 'owners';
}

/** Of statements that exclude each other the first stands, or each application would undo the last. */
function withoutConflicts(statements: readonly Statement[], problems: FileProblem[]): Statement[] {
  const slotOf = (statement: Statement): string =>
    JSON.stringify([statement.asset.id, statement.kind === 'description' || [listOf(statement), statement.text]]);
  return [...groupBy(statements, slotOf).values()].map(([first, ...others]) => {
    for (const { where } of others.filter(({ kind, text }) => kind !== first.kind || text !== first.text)) {
      const what = first.kind === 'description' ? 'another description' : `${first.text} as its ${first.kind}`;
      problems.push({ kind: 'error', where, message: `${first.where} gives this asset ${what}, which stands` });
    }
    return first;
  });
}

/** A label from upstream, from the asset's table or from a job can go away, so the sheet's is declared beside it. */
function isDeclared(statement: Statement, labels: Root<typeof LABELS> | undefined): boolean {
  const label = labels?.[listOf(statement)]?.find(({ name }) => name === statement.text);
  if (!label || label.inherited || label.origins?.nodes[0]?.id !== statement.asset.id) return false;
  const { declarations } = label;
  // Where several sources name one owner, the API does not tell which gave which role.
  const hasRole = !('role' in label) || label.role === statement.kind.toUpperCase() || declarations.length > 1;
  return hasRole && declarations.some(({ source }) => source === 'API');
}

export async function planOf(
  client: Client,
  rows: readonly FoundRow[],
  problems: FileProblem[],
): Promise<{ needed: Statement[]; standing: number }> {
  const statements = withoutConflicts(rows.flatMap(statementsOf), problems);
  // Origins are costly, so they are asked for only where the asset seems to have the label already.
  const doubtful = statements.filter((statement) =>
    statement.asset[listOf(statement)].some(({ name, inherited }) => name === statement.text && !inherited),
  );
  const ids = unique(doubtful.map(({ asset }) => asset.id));
  const answers = await askEach(
    client,
    LABELS,
    ids.map((id) => ({ id })),
    ASSETS_PER_REQUEST,
  );
  const labels = new Map(ids.map((id, index) => [id, answers[index]]));
  const needed = statements.filter((statement) =>
    statement.kind === 'description'
      ? statement.text !== statement.asset.description
      : !isDeclared(statement, labels.get(statement.asset.id)),
  );
  return { needed, standing: statements.length - needed.length };
}
