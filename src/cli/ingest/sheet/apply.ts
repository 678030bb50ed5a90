// A steward's spreadsheet of tags, owners and descriptions, applied through the GraphQL mutations.

import { readSheets } from '../../../../ingestors/formats/sheet/rows.js';
import { chunks, groupBy, type NonEmpty, uniqueBy } from '../../../base/collections.js';
import { LIMITS } from '../../../base/limits.js';
import type { Client } from '../../../client/client.js';
import type { Operation } from '../../../client/operations.js';
import type { FileProblem } from '../../../model/files/entries.js';
import { type Call, mutateAll } from '../../bulk.js';
import { DECLARE_OWNERS, DECLARE_TAGS, DESCRIBE } from '../../declarations.js';
import { upperCase } from '../../text.js';
import { findAssets } from './find.js';
import { type Declaration, planOf } from './plan.js';

export interface SheetOptions {
  /** For rows that name none. */
  namespace?: string | undefined;
  reason?: string | undefined;
  dryRun?: boolean | undefined;
}

export interface Outcome {
  /** What was declared, or would be. Descriptions are counted together, without a name. */
  declared: { kind: Declaration['kind']; name?: string; assets: number }[];
  /** How many of the sheet's declarations were there already. */
  unchanged: number;
  problems: FileProblem[];
}

/** Declarations that differ only in their asset. */
type Command = NonEmpty<Declaration>;

const COMMANDS_PER_REQUEST = 100;
const ASSETS_PER_REQUEST = 20_000;

/** A key may be confined to namespaces, and a command is refused whole, so each command covers one namespace. */
function commandsOf(declarations: readonly Declaration[]): Command[] {
  const groups = groupBy(declarations, ({ kind, text, asset }) =>
    JSON.stringify([kind, text, kind === 'description' ? asset.id : asset.namespace]),
  );
  return [...groups.values()].flatMap((group) => chunks(group, LIMITS.assetsPerCommand) as Command[]);
}

function requestsOf(commands: readonly Command[]): Command[][] {
  const requests: Command[][] = [];
  let room = 0;
  for (const command of commands) {
    if (command.length > room || requests.at(-1)?.length === COMMANDS_PER_REQUEST) {
      requests.push([]);
      room = ASSETS_PER_REQUEST;
    }
    requests.at(-1)?.push(command);
    room -= command.length;
  }
  return requests;
}

function callOf(command: Command, { reason, dryRun = false }: SheetOptions): Call<Operation> {
  const [{ kind, text, asset }] = command;
  if (kind === 'description') return [DESCRIBE, { asset: { id: asset.id }, description: text, reason, dryRun }];
  const variables = { assets: command.map(({ asset: { id } }) => ({ id })), names: [text], reason, dryRun };
  return kind === 'tag' ? [DECLARE_TAGS, variables] : [DECLARE_OWNERS, { ...variables, role: upperCase(kind) }];
}

/** Returns the declarations that the server took. */
async function send(
  client: Client,
  request: Command[],
  options: SheetOptions,
  problems: FileProblem[],
): Promise<Declaration[]> {
  const calls = request.map((command) => callOf(command, options));
  const refusals = await mutateAll(client, calls);
  return request.flatMap((command, index) => {
    const message = refusals[index];
    if (message === undefined) return command;
    for (const { where } of command) problems.push({ kind: 'error', where, message });
    return [];
  });
}

const inFileOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Applies every row that can be applied. A blank cell removes nothing. */
export async function applySheets(client: Client, paths: string[], options: SheetOptions): Promise<Outcome> {
  const { rows, problems } = await readSheets(paths);
  for (const { named } of rows) named.namespace ??= options.namespace;
  const { needed, existing } = await planOf(client, await findAssets(client, rows, problems), problems);
  const taken: Declaration[][] = [];
  for (const request of requestsOf(commandsOf(needed))) taken.push(await send(client, request, options, problems));

  const nameOf = ({ kind, text }: Declaration): string | undefined => (kind === 'description' ? undefined : text);
  const groups = groupBy(taken.flat(), (declaration) => `${declaration.kind} ${nameOf(declaration)}`);
  return {
    declared: [...groups.values()].map((group) => ({
      kind: group[0].kind,
      name: nameOf(group[0]),
      assets: group.length,
    })),
    unchanged: existing,
    problems: uniqueBy(problems, ({ where, message }) => `${where} ${message}`).sort((a, b) =>
      inFileOrder(a.where, b.where),
    ),
  };
}
