// From what a user asks of tags and owners to the command that is journalled.

import { flatMapAll, isDefined, mapAll, uniqueBy } from '../base/collections.js';
import { Refusal, type UserError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { FOREVER, PRESENT } from '../base/time.js';
import { CARRIES, type OwnerRole } from '../model/facts/reports.js';
import type { Target } from '../model/graph/target.js';
import type { OwnerDefinition, TagFlow } from '../model/labels/definitions.js';
import { labelOf } from '../model/labels/labels.js';
import { columnFinder, fold } from '../model/schemas/spellings.js';
import { dottedName } from '../query/catalog/lookup.js';
import { definitionsAt } from '../query/labels/definitions.js';
import { labelsOf } from '../query/labels/labelling.js';
import { nearestTrail } from '../query/labels/trails.js';
import { subjectsOf } from '../query/lineage/neighbours.js';
import { edgesOn } from '../query/reader/edges.js';
import type { AssetRef, Found } from '../query/reader/find.js';
import { NOW } from '../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../query/reader/reader.js';
import type { Subject } from '../store/documents/subjects.js';
import { allKnown, checkList, filledText, labelName, labelNames, optionalText } from './checks.js';
import { type Command, type CommandNamed, DECLARING, WITHDRAWING, withdraws } from './command.js';

function distinct(targets: readonly Target[]): Target[] {
  return uniqueBy(targets, (target) => JSON.stringify(target));
}

/** Ruling a tag out leaves a certain one where it is, which the steward must not take for done. */
async function checkNotCertain(
  reader: Reader,
  found: readonly (Found & { field: string[] })[],
  tags: readonly string[],
): Promise<void> {
  for (const { asset, field } of found) {
    if (isA('job', asset)) {
      throw Refusal.of('INVALID', field, `${dottedName(asset)} is a job, and has no possible tags.`);
    }
    const certain = isA('column', asset) && tags.find((tag) => asset.presentLabels.includes(labelOf('tag', tag)));
    if (certain) throw Refusal.of('DECLARED_ELSEWHERE', field, await explainElsewhere(reader, asset, 'tag', certain));
  }
}

export async function prepareDeclaration(
  reader: Reader,
  command: keyof typeof DECLARING,
  {
    assets,
    names,
    role,
    reason,
  }: { assets: readonly AssetRef[]; names: readonly string[]; role?: OwnerRole; reason?: string | null },
): Promise<Command> {
  const kind = DECLARING[command];
  const labels = labelNames(kind === 'owner' ? 'owner' : 'tag', names);
  const found = await allKnown(reader, assets);
  if (kind === 'block' || kind === 'ruleOut') filledText(reason ?? '', ['reason']);
  if (kind === 'ruleOut') await checkNotCertain(reader, found, labels);
  if (kind === 'block') {
    const other = found.find(({ asset }) => !isA('column', asset));
    if (other) {
      throw Refusal.of(
        'INVALID',
        other.field,
        `Only a column can block a tag, and ${dottedName(other.asset)} is none.`,
      );
    }
  }
  return { command, assets: distinct(found.map(({ target }) => target)), names: labels, role };
}

/** Returns a test of whether a spelling that a steward once used means this column, or no column for another asset. */
export async function spellingTest(reader: Reader, asset: Asset): Promise<(spelling: string | undefined) => boolean> {
  if (!isA('column', asset)) return (spelling) => spelling === undefined;
  const siblings = await reader.columnsOf({ ...asset, key: asset.holder.key });
  const find = columnFinder(
    siblings.map(({ state }) => state).filter(({ name }) => fold(name) === fold(asset.state.name)),
  );
  return (spelling) => spelling !== undefined && find(spelling).some(({ key }) => key === asset.key);
}

/** What stewards have declared on an asset, under whichever of its names and spellings. */
async function declaredByApi(
  reader: Reader,
  asset: Asset,
  command: keyof typeof WITHDRAWING,
): Promise<{ name: string; target: Target }[]> {
  const { holder } = asset;
  const subjects =
    holder.kind === 'dataset' ? await subjectsOf(reader, holder) : [await reader.records.get<Subject>(holder.key)];
  const means = await spellingTest(reader, asset);
  return subjects.filter(isDefined).flatMap(({ namespace, name, declarations }) =>
    declarations
      .filter(
        (declaration) => declaration.until === FOREVER && withdraws(command, declaration) && means(declaration.column),
      )
      .map((declaration) => ({
        name: declaration.name,
        target: { kind: holder.kind, namespace, name, column: declaration.column },
      })),
  );
}

async function explainElsewhere(reader: Reader, asset: Asset, sort: 'tag' | 'owner', name: string): Promise<string> {
  const trail = await nearestTrail(reader, { asset, label: labelOf(sort, name) });
  const [declaration] = trail?.declarations ?? [];
  const has = `${dottedName(asset)} has the ${sort} ${name}`;
  if (!trail || !declaration) return `${has} from elsewhere.`;
  const job = declaration.job === undefined ? undefined : await reader.get(declaration.job, NOW);
  const facet =
    declaration.source === 'POLICY' ? 'policy' : `facet of ${job ? `the job ${job.state.name}` : 'a dataset event'}`;
  const origin = trail.origin === asset.key ? undefined : await reader.get(trail.origin, NOW);
  if (!origin && declaration.source === 'API') return `${has}, which was declared on it. Remove it with tagsRemove.`;
  if (!origin && declaration.source === 'POLICY') return `${has} from the policy. Change its pattern there.`;
  if (!origin) return `${has} from a ${facet}. Send that facet without it${job ? ', or retire the job' : ''}.`;

  const remedies = [declaration.source === 'API' ? 'Remove it there' : `Take it out of the ${facet}`];
  if (declaration.cover?.awaitingReview && trail.path().length === 0) {
    remedies.push('reject the rename with renameReject');
  }
  if (trail.path().some(({ carries }) => carries & CARRIES.retained)) {
    remedies.push('release the old rows with tagsRelease');
  }
  if (sort === 'owner') remedies.push('declare another owner here');
  else if (isA('column', asset) && origin.key !== asset.holder.key) remedies.push('block it here with tagsBlock');
  return `${has} from ${dottedName(origin)}. ${remedies.join(', or ')}.`;
}

export async function prepareWithdrawal(
  reader: Reader,
  command: keyof typeof WITHDRAWING,
  { assets, names }: { assets: readonly AssetRef[]; names: readonly string[] },
): Promise<Command> {
  const kind = WITHDRAWING[command];
  const sort = kind === 'owner' ? 'owner' : 'tag';
  const labels = labelNames(sort, names);
  const examine = async ({
    asset,
    target,
    field,
  }: Found & { field: string[] }): Promise<{ targets: Target[]; errors: UserError[] }> => {
    const own = (await declaredByApi(reader, asset, command)).filter(({ name }) => labels.includes(name));
    const has = kind === 'block' ? [] : await labelsOf(reader, asset);
    const elsewhere = labels.filter(
      (name) => has.includes(labelOf(sort, name)) && !own.some((declared) => declared.name === name),
    );
    return {
      targets: [target, ...own.map((declared) => declared.target)],
      errors: await mapAll(elsewhere, async (name) => ({
        code: 'DECLARED_ELSEWHERE',
        field,
        message: await explainElsewhere(reader, asset, sort, name),
      })),
    };
  };
  const findings = await mapAll(await allKnown(reader, assets), examine);
  const errors = findings.flatMap((finding) => finding.errors);
  if (errors.length > 0) throw new Refusal(errors);
  return { command, assets: distinct(findings.flatMap(({ targets }) => targets)), names: labels };
}

export async function prepareRelease(reader: Reader, assets: readonly AssetRef[], reason: string): Promise<Command> {
  filledText(reason, ['reason']);
  const found = await allKnown(reader, assets);
  const retains = async ({ asset }: Found): Promise<boolean> => {
    const columns = isA('dataset', asset) ? await reader.columnsOf(asset) : [];
    const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: ['RETAINS', 'MAY_FEED'], moment: NOW });
    const edges = await flatMapAll([asset, ...columns], ({ key }) => edgesOf(key));
    return edges.some(({ carries }) => carries & CARRIES.retained);
  };
  const clean = found[(await mapAll(found, retains)).indexOf(false)];
  if (clean) {
    throw Refusal.of('NOT_FOUND', clean.field, `${dottedName(clean.asset)} retains no rows of an edge that has ended.`);
  }
  return { command: 'tagsRelease', assets: distinct(found.map(({ target }) => target)) };
}

/** A source replaces only what it said itself. */
export async function unlessByPolicy(reader: Reader, command: Command): Promise<Command> {
  const [kind, name] =
    'tag' in command
      ? (['tag', command.tag.name] as const)
      : (['owner', (command as CommandNamed<'ownerDefine'>).owner.name] as const);
  if (!(await definitionsAt(reader.records, kind, PRESENT)).get(name)?.byPolicy) return command;
  throw Refusal.of('DECLARED_ELSEWHERE', [kind, 'name'], `The policy defines the ${kind} ${name}. Change it there.`);
}

export interface TagInput {
  name: string;
  description?: string | null;
  flow?: TagFlow | null;
  crossesMasking?: boolean | null;
  crossesIndirect?: boolean | null;
}

export function prepareTag({ name, description, flow, crossesMasking, crossesIndirect }: TagInput): Command {
  const tag = {
    name: labelName('tag', name, ['tag', 'name']),
    description: optionalText(description, ['tag', 'description']),
    flow: flow ?? 'DOWNSTREAM',
    crossesMasking: crossesMasking ?? false,
    crossesIndirect: crossesIndirect ?? false,
  };
  return { command: 'tagDefine', tag };
}

export function prepareOwner(input: {
  name: string;
  description?: string | null;
  contacts?: OwnerDefinition['contacts'] | null;
}): Command {
  const contacts = input.contacts?.length
    ? checkList(input.contacts, LIMITS.labelsPerCommand, ['owner', 'contacts'])
    : [];
  const owner = {
    name: labelName('owner', input.name, ['owner', 'name']),
    description: optionalText(input.description, ['owner', 'description']),
    contacts: contacts.map(({ kind, value }, index) => ({
      kind: filledText(kind, ['owner', 'contacts', String(index), 'kind'], LIMITS.labelLength),
      value: filledText(value, ['owner', 'contacts', String(index), 'value'], LIMITS.labelLength),
    })),
  };
  return { command: 'ownerDefine', owner };
}
