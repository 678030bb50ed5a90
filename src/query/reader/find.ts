// Finds the asset that a user's reference means.

import { by, isDefined, mapAll, unique } from '../../base/collections.js';
import { byFields, keysOf } from '../../base/fields.js';
import { isLive, valueAt } from '../../base/time.js';
import type { Name } from '../../model/facts/reports.js';
import { scrubText } from '../../model/facts/secrets.js';
import type { Named, Place } from '../../model/feed/entries.js';
import { BY_NAME } from '../../model/graph/sort-keys.js';
import { type ColumnState, columnKey, type DatasetState } from '../../model/graph/state.js';
import type { Target } from '../../model/graph/target.js';
import type { SubjectKind } from '../../model/identity/naming.js';
import { columnFinder, fold, unquoted } from '../../model/schemas/spellings.js';
import type { DatasetSubject, Subject } from '../../store/documents/subjects.js';
import { findSpelling } from '../identity/find-spelling.js';
import { targetOf } from '../lineage/path.js';
import { decodeId } from './ids.js';
import { type Moment, momentKey } from './moment.js';
import type { Asset, Column, Dataset, Reader } from './reader.js';

export interface AssetRef {
  id?: string | null;
  dataset?: Name | null;
  column?: (Name & { dataset: string }) | null;
  job?: Name | null;
}

/** An asset, and the name that it was found by. */
export interface FoundAsset {
  asset: Asset;
  target: Target;
}

/** Names lose their secrets on the way in, so a look-up must lose them too. */
export function cleanName({ namespace, name }: Name): Name {
  return { namespace: scrubText(namespace), name: scrubText(name) };
}

export async function findSubject<S extends Subject = Subject>(
  reader: Reader,
  kind: SubjectKind,
  name: Name,
): Promise<S | undefined> {
  const names = reader.naming.candidates(kind, cleanName(name));
  const found = (await mapAll(unique(keysOf(names)), (key) => reader.records.get<S>(key))).find(isDefined);
  return found ?? (kind === 'dataset' ? ((await findSpelling(reader.records, names[1])) as S | undefined) : undefined);
}

function nodeKeyOf(subject: Subject): string {
  return (subject as DatasetSubject).dataset ?? subject.key;
}

/**
 * Finds the dataset or job of a name, and the name as it is stored. Most names are their asset's first, whose key is
 * the asset's. So that key is tried first, together with the columns that may be wanted next.
 */
async function findContainer(
  reader: Reader,
  named: Named,
  parts: readonly string[],
  moment: Moment,
): Promise<[Asset, Name] | undefined> {
  const [shown] = reader.naming.candidates(named.kind, cleanName(named));
  const [first] = await reader.all([shown.key, ...parts.map((part) => shown.key + part)], moment);
  if (first) return [first, shown];
  const subject = await findSubject(reader, named.kind, named);
  const container = subject && (await reader.find(nodeKeyOf(subject), moment));
  return container && [container, subject];
}

export async function findPlace(
  reader: Reader,
  { subject, column }: Place,
  moment: Moment,
): Promise<Asset | undefined> {
  const [container] = (await findContainer(reader, subject, [column], moment)) ?? [];
  if (!container) return undefined;
  // An older id or change may still have quotes around the column's name.
  return (await reader.find(container.key + column, moment)) ?? reader.find(container.key + unquoted(column), moment);
}

function likelyParts(spelling: string | undefined): string[] {
  return spelling === undefined ? [] : unique([spelling, fold(spelling)]).map((id) => columnKey('', id));
}

/** If two columns differ only in letter case, a third spelling means both. */
async function findColumns(reader: Reader, dataset: Asset, spelling: string): Promise<Column[]> {
  const keys = likelyParts(spelling).map((part) => dataset.key + part);
  const exact = (await reader.all<ColumnState>(keys, dataset.moment)).find(({ state }) => state.name === spelling);
  if (exact) return [exact];
  const columns = (await reader.columnsOf(dataset)).map((column) => ({ name: column.state.name, column }));
  return columnFinder(columns)(spelling).map(({ column }) => column);
}

/** The name in a reference that is no id. */
export function namedIn({ dataset, column, job }: AssetRef): Target | undefined {
  if (column) {
    return { kind: 'dataset', ...cleanName({ ...column, name: column.dataset }), column: scrubText(column.name) };
  }
  if (dataset) return { kind: 'dataset', ...cleanName(dataset) };
  return job ? { kind: 'job', ...cleanName(job) } : undefined;
}

async function findAtAnyTime(reader: Reader, ref: AssetRef, moment: Moment): Promise<FoundAsset[]> {
  const named = namedIn(ref);
  if (!named) {
    const identity = decodeId(ref.id ?? '');
    if (!identity || identity.kind === 'run') return [];
    const place = { subject: { ...identity, kind: identity.kind }, column: identity.part };
    const asset = await findPlace(reader, place, moment);
    return asset ? [{ asset, target: targetOf(asset) }] : [];
  }
  const [container, name] = (await findContainer(reader, named, likelyParts(named.column), moment)) ?? [];
  if (!container) return [];
  const assets = named.column === undefined ? [container] : await findColumns(reader, container, named.column);
  return assets.map((asset) => ({ asset, target: targetOf(asset, name) }));
}

export async function findAll(reader: Reader, ref: AssetRef, moment: Moment): Promise<FoundAsset[]> {
  return (await findAtAnyTime(reader, ref, moment)).filter(({ asset }) => asset.state.since <= moment.at);
}

export async function findAsset<A extends Asset = Asset>(
  reader: Reader,
  ref: AssetRef,
  moment: Moment,
): Promise<A | undefined> {
  return (await findAll(reader, ref, moment))[0]?.asset as A | undefined;
}

export function findTarget(
  reader: Reader,
  { kind, namespace, name, column }: Target,
  moment: Moment,
): Promise<Asset | undefined> {
  const ref =
    column === undefined ? { [kind]: { namespace, name } } : { column: { namespace, dataset: name, name: column } };
  return findAsset(reader, ref, moment);
}

/** The datasets that these keys of names belong to, each once, by name. */
export async function datasetsNamed(reader: Reader, names: readonly string[], moment: Moment): Promise<Dataset[]> {
  const subjects = await mapAll(names, (key) => reader.records.get<DatasetSubject>(key));
  return inNameOrder(await reader.all<DatasetState>(unique(subjects.filter(isDefined).map(nodeKeyOf)), moment));
}

export function inNameOrder<A extends Asset>(assets: readonly A[]): A[] {
  const byKey = byFields<Asset>('key');
  return assets.toSorted((a, b) => BY_NAME(a.container, b.container) || byKey(a, b));
}

export function isLiveThen({ state, container, moment }: Asset): boolean {
  return isLive(state.life, moment.at) && isLive(container.life, moment.at);
}

/** Columns that were not removed, in the schema order of that moment, then those known only from lineage. */
export function liveColumnsOf(reader: Reader, dataset: Dataset): Promise<Column[]> {
  const { at } = dataset.moment;
  const positionOf = ({ state }: Column): number => valueAt(state.shapes, at)?.position ?? Number.POSITIVE_INFINITY;
  return reader.memo(`live columns ${dataset.key} ${momentKey(dataset.moment)}`, async () => {
    const columns = (await reader.columnsOf(dataset)).filter(({ state }) => isLive(state.life, at));
    return columns.sort(by(positionOf, ({ key }) => key));
  });
}
