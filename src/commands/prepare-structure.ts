// From what a user asks of names, edges and renames to the command that is journalled.

import { difference, isDefined } from '../base/collections.js';
import { Refusal } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { listed } from '../base/text.js';
import { FOREVER } from '../base/time.js';
import type { Name, Transformation } from '../model/facts/reports.js';
import type { DatasetState } from '../model/graph/state.js';
import { displayName, type EdgeEnds, type Target } from '../model/graph/target.js';
import { isSeries } from '../model/identity/parts.js';
import { dottedName } from '../query/catalog/lookup.js';
import { subjectsOf } from '../query/lineage/neighbours.js';
import { edgesOn, layerOf } from '../query/reader/edges.js';
import { type AssetRef, findAll, findSubject, namedIn } from '../query/reader/find.js';
import { NOW } from '../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../query/reader/reader.js';
import type { DatasetSubject } from '../store/documents/subjects.js';
import { checkList, filledText, known, optionalText } from './checks.js';
import type { Command } from './command.js';
import { spellingTest } from './prepare-labels.js';

export async function prepareDescription(
  reader: Reader,
  asset: AssetRef,
  text: string | null | undefined,
): Promise<Command> {
  const description = optionalText(text, ['description']) ?? null;
  return { command: 'descriptionSet', assets: [(await known(reader, asset, ['asset'])).target], description };
}

export async function prepareRetirement(reader: Reader, job: Name): Promise<Command> {
  return { command: 'jobRetire', assets: [(await known(reader, { job }, ['job'])).target] };
}

export async function prepareVerdict(
  reader: Reader,
  command: 'renameConfirm' | 'renameReject',
  column: AssetRef,
): Promise<Command> {
  const { asset, target } = await known(reader, column, ['column']);
  if (!isA('column', asset)) throw Refusal.of('INVALID', ['column'], `${dottedName(asset)} is not a column.`);
  if (!asset.state.rename) {
    throw Refusal.of('NOT_FOUND', ['column'], `${dottedName(asset)} is not the new name of a likely rename.`);
  }
  return { command, assets: [target] };
}

export async function prepareMerge(reader: Reader, dataset: Name, into: Name): Promise<Command> {
  const [from, to] = [await known(reader, { dataset }, ['dataset']), await known(reader, { dataset: into }, ['into'])];
  if (from.target.namespace === to.target.namespace && from.target.name === to.target.name) {
    throw Refusal.of('INVALID', ['into'], `${to.target.name} cannot be merged into itself.`);
  }
  return { command: 'datasetsMerge', assets: [from.target, to.target] };
}

export async function prepareUnlink(reader: Reader, dataset: Name, from: Name): Promise<Command> {
  const [one, other] = [
    await known(reader, { dataset }, ['dataset']),
    await known(reader, { dataset: from }, ['from']),
  ];
  const subject = await findSubject<DatasetSubject>(reader, 'dataset', dataset);
  const [key, otherKey] = [subject?.key, (await findSubject(reader, 'dataset', from))?.key];
  if (key === otherKey && dataset.name !== from.name && isSeries(one.target)) {
    const remedy = 'To part them, add a pattern for them to keepApart in the naming rules.';
    throw Refusal.of('INVALID', ['from'], `Both are filed under ${one.target.name}. ${remedy}`);
  }
  const { spellings = [], candidates = [], candidateOf = [] } = subject?.kin ?? {};
  const kin = difference([...spellings, ...candidates, ...candidateOf], subject?.unlinked ?? []);
  const { links, names } = one.asset.holder as DatasetState;
  const linked = links.flatMap((link) => (link.from === key ? [link.to] : link.to === key ? [link.from] : []));
  if (![...linked, ...kin].some((candidate) => candidate === otherKey)) {
    const others = names.filter((name) => linked.includes(name.key)).map(({ name }) => name);
    const hint = others.length > 0 ? ` It is linked to ${listed(others)}.` : '';
    throw Refusal.of('NOT_FOUND', ['from'], `No link joins ${one.target.name} to ${other.target.name}.${hint}`);
  }
  return { command: 'datasetsUnlink', assets: [one.target, other.target] };
}

function checkEnds({ from, to }: EdgeEnds): void {
  if (from.kind === 'job' || to.kind === 'job' || isDefined(from.column) !== isDefined(to.column)) {
    throw Refusal.of(
      'INVALID',
      ['to'],
      `An edge joins two datasets or two columns, not ${displayName(from)} and ${displayName(to)}.`,
    );
  }
}

async function endOf(reader: Reader, ref: AssetRef, field: string, create: boolean): Promise<Target> {
  const named = namedIn(ref);
  if (!create || !named || (await findAll(reader, ref, NOW)).length > 0) {
    return (await known(reader, ref, [field])).target;
  }
  optionalText(named.namespace, [field, 'namespace'], LIMITS.nameLength);
  for (const name of [named.name, named.column].filter(isDefined)) filledText(name, [field, 'name'], LIMITS.nameLength);
  return named;
}

export interface EdgeInput {
  from: AssetRef;
  to: AssetRef;
  transformations?:
    | { type: string; subtype?: string | null; description?: string | null; masking?: boolean | null }[]
    | null;
  create?: boolean | null;
}

function readTransformations(given: EdgeInput['transformations']): Transformation[] {
  if (!given?.length) return [];
  return checkList(given, LIMITS.labelsPerCommand, ['transformations']).map(
    ({ type, subtype, description, masking }, index) => {
      const field = (name: string): string[] => ['transformations', String(index), name];
      if (!/^(?:IN)?DIRECT$/i.test(type)) {
        throw Refusal.of('INVALID', field('type'), 'A transformation has the type DIRECT or INDIRECT.');
      }
      return {
        type: type.toUpperCase(),
        subtype: optionalText(subtype, field('subtype'), LIMITS.labelLength)?.toUpperCase(),
        description: optionalText(description, field('description')),
        masking: masking ?? false,
      };
    },
  );
}

export async function prepareEdge(reader: Reader, input: EdgeInput): Promise<Command> {
  const create = Boolean(input.create);
  const ends = {
    from: await endOf(reader, input.from, 'from', create),
    to: await endOf(reader, input.to, 'to', create),
  };
  checkEnds(ends);
  const transformations = readTransformations(input.transformations);
  if (transformations.length > 0 && ends.from.column === undefined) {
    throw Refusal.of('INVALID', ['transformations'], 'Only an edge between columns has transformations.');
  }
  return { command: 'edgeDeclare', edges: [ends], transformations };
}

/** The declared edges between two assets, under whichever names. Between datasets, that takes in their columns'. */
async function declaredBetween(reader: Reader, from: Asset, to: Asset): Promise<EdgeEnds[]> {
  const sources = (from.holder as DatasetState).names;
  const [meansFrom, meansTo] = await Promise.all([spellingTest(reader, from), spellingTest(reader, to)]);
  return (await subjectsOf(reader, to.holder as DatasetState)).flatMap(({ namespace, name, declaredEdges }) =>
    declaredEdges.flatMap(({ from: key, columns, until }): EdgeEnds[] => {
      const source = sources.find((candidate) => candidate.key === key);
      if (!source || until !== FOREVER || (isA('column', to) && !(meansFrom(columns?.from) && meansTo(columns?.to)))) {
        return [];
      }
      return [
        {
          from: { kind: 'dataset', namespace: source.namespace, name: source.name, column: columns?.from },
          to: { kind: 'dataset', namespace, name, column: columns?.to },
        },
      ];
    }),
  );
}

export async function prepareEdgeWithdrawal(reader: Reader, refs: Pick<EdgeInput, 'from' | 'to'>): Promise<Command> {
  const [from, to] = [await known(reader, refs.from, ['from']), await known(reader, refs.to, ['to'])];
  checkEnds({ from: from.target, to: to.target });
  const edges = await declaredBetween(reader, from.asset, to.asset);
  if (edges.length > 0) return { command: 'edgeWithdraw', edges };

  const between = `from ${dottedName(from.asset)} to ${dottedName(to.asset)}`;
  const incoming = await edgesOn(reader, { side: 'UPSTREAM', types: [layerOf(to.asset.key)], moment: NOW })(
    to.asset.key,
  );
  const reported = incoming.find((edge) => edge.from === from.asset.key);
  if (!reported) throw Refusal.of('NOT_FOUND', ['to'], `There is no edge ${between}.`);
  const job = reported.job === undefined ? undefined : await reader.get(reported.job, NOW);
  const cause = job
    ? `comes from the job ${job.state.name}. It ends with a run that lacks it, or with jobRetire`
    : 'was not declared on these two';
  throw Refusal.of('DECLARED_ELSEWHERE', ['to'], `The edge ${between} ${cause}.`);
}
