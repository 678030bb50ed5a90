// What the definitions of commands share.

import { uniqueBy } from '../base/collections.js';
import { listed } from '../base/text.js';
import type { Authorship } from '../model/graph/state.js';
import { displayName, type EdgeEnds, type Target } from '../model/graph/target.js';
import { columnFinder, fold } from '../model/schemas/spellings.js';
import { type Asset, isA, type Reader } from '../query/reader/reader.js';
import type { DatasetSubject, Subject } from '../store/documents/subjects.js';
import type { ApplyContext, Audit } from './definition.js';

export function distinct(targets: readonly Target[]): Target[] {
  return uniqueBy(targets, ({ kind, namespace, name, column }) => JSON.stringify([kind, namespace, name, column]));
}

/** The usual line of the audit trail, such as `pii on customers.email`. */
export function auditOf({ assets, names = [] }: { assets: readonly Target[]; names?: string[] }): Audit {
  return {
    line: [listed(names), listed(distinct(assets).map(displayName))].filter(Boolean).join(' on '),
    labels: names,
  };
}

export function authorshipOf({ at, cause }: ApplyContext): Authorship {
  return { source: 'API', actor: cause.actor, reason: cause.reason, at };
}

export function subjectAt({ step, at, cause }: ApplyContext, target: Target): Promise<Subject> {
  return step.subjectNamed(target.kind, target, at, cause);
}

export function datasetAt({ step, at, cause }: ApplyContext, target: Target): Promise<DatasetSubject> {
  return step.subjectNamed('dataset', target, at, cause);
}

/** Returns a test of whether a column name in a declaration means this asset. For other assets it must be absent. */
export async function spellingTest(reader: Reader, asset: Asset): Promise<(spelling: string | undefined) => boolean> {
  if (!isA('column', asset)) return (spelling) => spelling === undefined;
  const siblings = await reader.columnsOf({ ...asset, key: asset.container.key });
  const find = columnFinder(
    siblings.map(({ state }) => state).filter(({ name }) => fold(name) === fold(asset.state.name)),
  );
  return (spelling) => spelling !== undefined && find(spelling).some(({ key }) => key === asset.key);
}

/** The assets that a command names, if any. */
export function targetsOf({
  assets = [],
  edges,
}: {
  command?: string;
  assets?: Target[];
  edges?: EdgeEnds[];
}): Target[] {
  return edges?.flatMap(({ from, to }) => [from, to]) ?? assets;
}
