import { isDefined } from '../common/collections.js';
import type { Micros } from '../common/time.js';
import { InvalidInput } from '../errors.js';
import { columnPartOf, isColumnKey } from '../graph/state.js';
import type { HeadWatcher } from '../journal/head-watcher.js';
import { tagName } from '../labels/labels.js';
import { type AssetRef, findAsset, findPlace } from '../reading/find.js';
import { NOW } from '../reading/moment.js';
import { cursorOf, type Listing, type Placed, placeOf, wholeNumber } from '../reading/pages.js';
import type { Asset, Reader } from '../reading/reader.js';
import type { Change, ChangeKind } from './entries.js';
import { type FeedFilter, NO_FILTER, readFeed } from './read.js';

const FEED = 'changes';

export interface ChangeFilter {
  namespace?: string | null;
  asset?: AssetRef | null;
  kinds?: ChangeKind[] | null;
  tags?: string[] | null;
  actor?: string | null;
  since?: Micros | null;
  until?: Micros | null;
  drift?: FeedFilter['drift'];
}

export async function feedFilterOf(
  reader: Reader,
  { asset: ref, namespace, tags, ...plain }: ChangeFilter,
): Promise<FeedFilter> {
  const filter = {
    ...NO_FILTER,
    ...Object.fromEntries(Object.entries(plain).filter(([, value]) => isDefined(value))),
    namespace: isDefined(namespace) ? reader.naming.namespace(namespace) : null,
    tags: tags?.map(tagName) ?? null,
  };
  if (!ref) return filter;
  const asset = await findAsset(reader, ref, NOW);
  if (!asset) return { ...filter, subjects: [] };
  const names = asset.holder.kind === 'dataset' ? asset.holder.names : [asset.holder];
  return {
    ...filter,
    subjects: names.map(({ key }) => key),
    column: isColumnKey(asset.key) ? columnPartOf(asset.key) : null,
  };
}

type MaybeFound = Asset | null | Promise<Asset | null>;

const assets = new WeakMap<Reader, WeakMap<Change, MaybeFound>>();

/** The asset that a change is about, as it is now. At once, if this reader has found it before. */
export function assetOf(reader: Reader, change: Change): MaybeFound {
  const found = assets.get(reader) ?? new WeakMap<Change, MaybeFound>();
  assets.set(reader, found);
  const [known, place] = [found.get(change), change.places[0]];
  if (known !== undefined || !place) return known ?? null;
  // All subscribers ask at once, and share the one search.
  const finding = findPlace(reader, place, NOW).then((asset) => {
    found.set(change, asset ?? null);
    return asset ?? null;
  });
  found.set(change, finding);
  return finding;
}

export function feedCursor(sequence: number): string {
  return cursorOf(FEED, String(sequence));
}

function within(place: string, newest: number): number {
  const sequence = wholeNumber(place);
  if (sequence > newest) {
    throw new InvalidInput('after lies beyond the newest change. It may be a cursor of another store.');
  }
  return sequence;
}

/** The number of the change that a cursor stands at. Without one, of the newest. */
export async function sequenceAt(heads: HeadWatcher, cursor: string | null | undefined): Promise<number> {
  const { changes } = await heads.look();
  return cursor ? within(placeOf(FEED, cursor), changes) : changes;
}

export function listChanges(
  reader: Reader,
  heads: HeadWatcher,
  filter: ChangeFilter,
  newestFirst: boolean,
): Listing<Change> {
  return {
    name: FEED,
    async read(place, limit) {
      const { changes: newest } = await heads.look();
      const from = place === undefined ? undefined : within(place, newest);
      const stretch = newestFirst
        ? { after: 0, upTo: (from ?? newest + 1) - 1, newestFirst }
        : { after: from ?? 0, upTo: newest };
      const page: Placed<Change>[] = [];
      for await (const changes of readFeed(reader.cypher, reader.naming, await feedFilterOf(reader, filter), stretch)) {
        for (const change of changes.slice(0, limit - page.length)) page.push([String(change.sequence), change]);
        if (page.length === limit) break;
      }
      return page;
    },
  };
}
