// The commands that say whether two names are one dataset.

import { link, MERGE, setLinked } from '../../apply/identity/links.js';
import { joinNewNames, relink } from '../../apply/identity/related-names.js';
import { difference } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { stampOf } from '../../base/stamp.js';
import { listed } from '../../base/text.js';
import type { Name } from '../../model/facts/reports.js';
import type { MutationDatasetsMergeArgs, MutationDatasetsUnlinkArgs } from '../../model/generated.js';
import type { DatasetState } from '../../model/graph/state.js';
import type { Target } from '../../model/graph/target.js';
import { isSeries } from '../../model/identity/parts.js';
import { findSubject } from '../../query/reader/find.js';
import type { Reader } from '../../query/reader/reader.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import { known } from '../checks.js';
import type { ApplyContext, AssetsMutation } from '../definition.js';
import { auditOf, datasetAt } from '../targets.js';

interface Pair {
  assets: [Target, Target];
}

async function prepareMerge(reader: Reader, dataset: Name, into: Name): Promise<Pair> {
  const [from, to] = [await known(reader, { dataset }, ['dataset']), await known(reader, { dataset: into }, ['into'])];
  if (from.target.namespace === to.target.namespace && from.target.name === to.target.name) {
    throw Refusal.of('INVALID', ['into'], `${to.target.name} cannot be merged into itself.`);
  }
  return { assets: [from.target, to.target] };
}

async function prepareUnlink(reader: Reader, dataset: Name, from: Name): Promise<Pair> {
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
  const { links, names } = one.asset.container as DatasetState;
  const linked = links.flatMap((link) => (link.from === key ? [link.to] : link.to === key ? [link.from] : []));
  if (![...linked, ...kin].some((candidate) => candidate === otherKey)) {
    const others = names.filter((name) => linked.includes(name.key)).map(({ name }) => name);
    const hint = others.length > 0 ? ` It is linked to ${listed(others)}.` : '';
    throw Refusal.of('NOT_FOUND', ['from'], `No link joins ${one.target.name} to ${other.target.name}.${hint}`);
  }
  return { assets: [one.target, other.target] };
}

async function setLink(linked: boolean, { assets: [from, to] }: Pair, context: ApplyContext): Promise<void> {
  const { step, at, cause } = context;
  const pair: [DatasetSubject, DatasetSubject] = [await datasetAt(context, from), await datasetAt(context, to)];
  if (pair[0] === pair[1]) return;
  await joinNewNames(step);
  setLinked(step, pair, linked, cause);
  for (const subject of pair) await relink(step, subject, cause);
  if (linked) link(step, ...pair, MERGE, stampOf(at, 0, ''), cause);
}

export const datasetsMerge: AssetsMutation<MutationDatasetsMergeArgs, Pair> = {
  roles: ['STEWARD'],
  prepare: (reader, { dataset, into }) => prepareMerge(reader, dataset, into),
  apply: (pair, context) => setLink(true, pair, context),
  audit: auditOf,
  result: ({ dataset }) => ({ named: [{ dataset }] }),
};

export const datasetsUnlink: AssetsMutation<MutationDatasetsUnlinkArgs, Pair> = {
  roles: ['STEWARD'],
  prepare: (reader, { dataset, from }) => prepareUnlink(reader, dataset, from),
  apply: (pair, context) => setLink(false, pair, context),
  audit: auditOf,
  result: ({ dataset, from }) => ({ named: [{ dataset }, { dataset: from }] }),
};
