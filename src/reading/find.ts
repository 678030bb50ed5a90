// From what a user calls an asset to the asset.
import type { Target } from '../commands/command.js';
import { by, isDefined, mapAll, unique } from '../common/collections.js';
import { isLive, jointLife, type Life, valueAt } from '../common/time.js';
import { scrubText } from '../facts/secrets.js';
import type { Name } from '../facts/reports.js';
import type { Place } from '../feed/entries.js';
import { type ColumnState, columnKey, type DatasetState } from '../graph/state.js';
import type { DatasetSubject, Subject } from '../graph/subjects.js';
import type { SubjectKind } from '../identity/naming.js';
import { columnFinder, fold } from '../schemas/spellings.js';
import { decodeId } from './ids.js';
import type { Moment } from './moment.js';
import { type Asset, type Column, type Dataset, isA, type Reader } from './reader.js';

export interface AssetRef {
  id?: string | null;
  dataset?: Name | null;
  column?: (Name & { dataset: string }) | null;
  job?: Name | null;
}

/** An asset, and the name that it was found by. */
export interface Found {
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
  const keys = unique(reader.naming.candidates(kind, cleanName(name)).map(({ key }) => key));
  return (await mapAll(keys, (key) => reader.records.get<S>(key))).find(isDefined);
}

function assetKeyOf(subject: Subject): string {
  return (subject as DatasetSubject).dataset ?? subject.key;
}

export async function findPlace(
  reader: Reader,
  { subject, column }: Place,
  moment: Moment,
): Promise<Asset | undefined> {
  const found = await findSubject(reader, subject.kind, subject);
  return found && reader.find(assetKeyOf(found) + column, moment);
}

/** A third spelling of twins means both. */
async function findColumns(reader: Reader, dataset: Asset, spelling: string): Promise<Column[]> {
  const keys = unique([spelling, fold(spelling)]).map((id) => columnKey(dataset.key, id));
  const exact = (await reader.all<ColumnState>(keys, dataset.moment)).find(({ state }) => state.name === spelling);
  if (exact) return [exact];
  const columns = (await reader.columnsOf(dataset)).map((column) => ({ name: column.state.name, column }));
  return columnFinder(columns)(spelling).map(({ column }) => column);
}

function targetOf({ state, holder }: Asset, { namespace, name }: Name = holder): Target {
  return { kind: holder.kind, namespace, name, column: state.kind === 'column' ? state.name : undefined };
}

/** The name in a reference that is no id. */
export function namedIn({ dataset, column, job }: AssetRef): Target | undefined {
  if (column)
    return { kind: 'dataset', ...cleanName({ ...column, name: column.dataset }), column: scrubText(column.name) };
  if (dataset) return { kind: 'dataset', ...cleanName(dataset) };
  return job ? { kind: 'job', ...cleanName(job) } : undefined;
}

async function findAtAnyTime(reader: Reader, ref: AssetRef, moment: Moment): Promise<Found[]> {
  const named = namedIn(ref);
  if (!named) {
    const identity = decodeId(ref.id ?? '');
    if (!identity || identity.kind === 'run') return [];
    const asset = await findPlace(
      reader,
      { subject: { ...identity, kind: identity.kind }, column: identity.part },
      moment,
    );
    return asset ? [{ asset, target: targetOf(asset) }] : [];
  }
  const subject = await findSubject(reader, named.kind, named);
  const holder = subject && (await reader.find(assetKeyOf(subject), moment));
  if (!holder) return [];
  const assets = named.column === undefined ? [holder] : await findColumns(reader, holder, named.column);
  return assets.map((asset) => ({ asset, target: targetOf(asset, subject) }));
}

export async function findAll(reader: Reader, ref: AssetRef, moment: Moment): Promise<Found[]> {
  return (await findAtAnyTime(reader, ref, moment)).filter(({ asset }) => asset.state.since <= moment.at);
}

export async function findAsset<A extends Asset = Asset>(
  reader: Reader,
  ref: AssetRef,
  moment: Moment,
): Promise<A | undefined> {
  return (await findAll(reader, ref, moment))[0]?.asset as A | undefined;
}

/** The datasets that these keys of names belong to, each once, by name. */
export async function datasetsNamed(reader: Reader, names: readonly string[], moment: Moment): Promise<Dataset[]> {
  const subjects = await mapAll(names, (key) => reader.records.get<DatasetSubject>(key));
  return inNameOrder(await reader.all<DatasetState>(unique(subjects.filter(isDefined).map(assetKeyOf)), moment));
}

export function inNameOrder<A extends Asset>(assets: readonly A[]): A[] {
  return assets.toSorted(
    by(
      ({ holder }) => holder.namespace,
      ({ holder }) => holder.name,
      ({ key }) => key,
    ),
  );
}

export function lifeOf({ state, holder }: Asset): Life {
  return state === holder ? state.life : jointLife(state.life, holder.life);
}

export function isLiveThen(asset: Asset): boolean {
  return isLive(lifeOf(asset), asset.moment.at);
}

/** Columns that were not removed, in the schema order of that moment, then those known only from lineage. */
export async function liveColumnsOf(reader: Reader, dataset: Asset): Promise<Column[]> {
  if (!isA('dataset', dataset)) return [];
  const { at } = dataset.moment;
  const columns = (await reader.columnsOf(dataset)).filter(({ state }) => isLive(state.life, at));
  return columns.sort(
    by(
      ({ state }) => valueAt(state.shapes, at)?.position ?? Number.POSITIVE_INFINITY,
      ({ key }) => key,
    ),
  );
}
