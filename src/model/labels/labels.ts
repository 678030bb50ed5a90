// Tags, owners and possible tags travel alike, so the graph holds them in one list, told apart by a prefix.
import { groupBy, least, unique } from '../../base/collections.js';
import { holds, type Micros } from '../../base/time.js';
import type { AssetState, DatasetState, Declaration } from '../graph/state.js';

export const PREFIX = { tag: 't:', owner: 'o:', possible: 'p:' } as const;
export type LabelSort = keyof typeof PREFIX;
export type Label = string;

/**
 * A dataset has `p:TAG` if the tag is possible on it as a whole, and then passes it to every column. It has this prefix
 * instead if the tag is possible on one of its columns.
 */
const POSSIBLE_ON_COLUMN = 'c:';

export function labelOf(sort: LabelSort, name: string): Label {
  return PREFIX[sort] + name;
}

/** Tags are printed as `#pii`, so they may be given that way. */
export function tagName(given: string): string {
  return (given.replace(/^[#\s]+/, '') || given).trim().toLowerCase();
}

export function sortOf(label: Label): LabelSort {
  if (label.startsWith(PREFIX.tag)) return 'tag';
  return label.startsWith(PREFIX.owner) ? 'owner' : 'possible';
}

export function isPossible(label: Label): boolean {
  return sortOf(label) === 'possible';
}

export function asPossible(label: Label): Label {
  return labelOf('possible', nameOf(label));
}

export function asCertain(label: Label): Label {
  return labelOf('tag', nameOf(label));
}

/** The label that a dataset gets from a label of one of its columns. */
export function rolledUpAs(label: Label): Label {
  return isPossible(label) ? POSSIBLE_ON_COLUMN + nameOf(label) : label;
}

export function nameOf(label: Label): string {
  return label.slice(PREFIX.tag.length);
}

export function namesOf(labels: Iterable<Label>, sort: LabelSort): string[] {
  return unique([...labels].filter((label) => sortOf(label) === sort).map(nameOf)).sort();
}

/** A tag that an asset has for certain is not also shown as possible. */
export function shownLabels(labels: readonly Label[]): Label[] {
  const all = new Set(labels);
  const shown = labels.filter((label) => !isPossible(label) || !all.has(asCertain(label)));
  return unique(shown.map((label) => (isPossible(label) ? asPossible(label) : label)));
}

/** What stops a label at an asset: a block on that tag, its being ruled out or, for any owner, an owner declared there. */
export function barrierOf(label: Label): string {
  return sortOf(label) === 'owner' ? PREFIX.owner : label;
}

/** A declaration that gives an asset a label, and the key of the asset that it was made on. */
export interface Grant {
  label: Label;
  origin: string;
  declaration: Declaration;
}

export interface Declared {
  grants: Grant[];
  barriers: string[];
}

function distanceOf({ cover }: Declaration): number {
  return cover?.distance ?? 0;
}

function grantsOn(key: string, declarations: readonly Declaration[]): Grant[] {
  return declarations.map((declaration) => ({
    label: labelOf(declaration.kind === 'owner' ? 'owner' : 'tag', declaration.name),
    origin: declaration.cover?.column ?? key,
    declaration,
  }));
}

export function declarationsAt(state: AssetState, kind: Declaration['kind'], at: Micros): Declaration[] {
  return state.declarations.filter((declaration) => declaration.kind === kind && holds(declaration, at));
}

/** The labels that a dataset gives to a column that has no declarations of its own. */
export function labelsForColumns(dataset: DatasetState, at: Micros): Label[] {
  const declarations = (['tag', 'owner'] as const).flatMap((kind) => declarationsAt(dataset, kind, at));
  return grantsOn(dataset.key, declarations).map(({ label }) => label);
}

/** What is declared for an asset at a time. A column takes its dataset's declarations too. */
export function declaredFor(state: AssetState, dataset: DatasetState | undefined, at: Micros): Declared {
  if (state.declarations.length === 0 && !dataset?.declarations.length) return { grants: [], barriers: [] };
  const fromDataset = (kind: 'tag' | 'owner'): Grant[] =>
    state.kind === 'column' && dataset ? grantsOn(dataset.key, declarationsAt(dataset, kind, at)) : [];

  const blocks = groupBy(declarationsAt(state, 'block', at), ({ name }) => name);
  const tags = declarationsAt(state, 'tag', at).filter(
    (tag) => distanceOf(tag) <= least((blocks.get(tag.name) ?? []).map(distanceOf)),
  );
  const ruledOut = [state, dataset]
    .flatMap((one) => (one ? declarationsAt(one, 'ruleOut', at) : []))
    .map(({ name }) => name);
  const candidates = declarationsAt(state, 'owner', at);
  const nearest = least(candidates.map(distanceOf));
  const own = candidates.filter((owner) => distanceOf(owner) === nearest);
  const owners = own.length > 0 ? grantsOn(state.key, own) : fromDataset('owner');
  return {
    grants: [...grantsOn(state.key, tags), ...fromDataset('tag'), ...owners],
    barriers: [
      ...[...blocks.keys()].map((tag) => labelOf('tag', tag)),
      ...unique([...blocks.keys(), ...ruledOut]).map((tag) => labelOf('possible', tag)),
      ...(owners.length > 0 ? [PREFIX.owner] : []),
    ],
  };
}

export function grantedLabels({ grants }: Declared): Label[] {
  return unique(grants.map(({ label }) => label)).sort();
}

/** A dataset has its own tags and its live columns'. It has their owners only if it has none of its own. */
export function rolledUp(own: readonly Label[], onLiveColumns: readonly Label[]): Label[] {
  const isOwned = own.some((label) => sortOf(label) === 'owner');
  return unique([...own, ...onLiveColumns.filter((label) => !isOwned || sortOf(label) !== 'owner')]).sort();
}
