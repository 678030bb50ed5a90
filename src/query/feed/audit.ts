import { isDefined } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { keysOf } from '../../base/fields.js';
import type { Micros } from '../../base/time.js';
import type { Change, ChangeKind, Place } from '../../model/feed/entries.js';
import { columnPartOf, isColumnKey } from '../../model/graph/state.js';
import { addressOf } from '../../model/identity/platforms.js';
import { tagName } from '../../model/labels/labels.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import { type AssetRef, findAsset, findPlace } from '../reader/find.js';
import { NOW } from '../reader/moment.js';
import { cursorOf, type Listing, placeOf, wholeNumber } from '../reader/pages.js';
import type { Asset, Reader } from '../reader/reader.js';
import { type FeedFilter, NO_FILTER, readFeed, withCommitEnds } from './read.js';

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
    address: isDefined(namespace) ? addressOf(reader.naming.namespace(namespace)) : null,
    tags: tags?.map(tagName) ?? null,
  };
  if (!ref) return filter;
  const asset = await findAsset(reader, ref, NOW);
  if (!asset) return { ...filter, subjects: [] };
  const names = asset.container.kind === 'dataset' ? asset.container.names : [asset.container];
  const column = isColumnKey(asset.key) ? columnPartOf(asset.key) : null;
  return { ...filter, subjects: keysOf(names), column };
}

type MaybeFound = Asset | null | Promise<Asset | null>;

/** The asset that a change is about, as it is now. It is no promise if this reader has found the asset before. */
export function assetOfChange(reader: Reader, change: Change): MaybeFound {
  const found = reader.memo('assets of changes', () => new WeakMap<Place, MaybeFound>());
  const [place] = change.places;
  const known = place && found.get(place);
  if (known !== undefined || !place) return known ?? null;
  // All subscribers ask at once, and share the one search.
  const finding = findPlace(reader, place, NOW).then((asset) => {
    found.set(place, asset ?? null);
    return asset ?? null;
  });
  found.set(place, finding);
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

/** The number of the change that a cursor stands at. */
export function sequenceOf(cursor: string, newest: number): number {
  return within(placeOf(FEED, cursor), newest);
}

/** The number of the change at a cursor or, without a cursor, of the newest change. */
export async function sequenceAt(heads: HeadWatcher, cursor: string | null | undefined): Promise<number> {
  const { changes } = await heads.look();
  return cursor ? sequenceOf(cursor, changes) : changes;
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
      const range = newestFirst ? { after: 0, upTo: from ?? newest, newestFirst } : { after: from ?? 0, upTo: newest };
      // Each change needs the match after it, to tell whether it ends its commit. Going backwards, that is the cursor's.
      const found: Change[] = [];
      for await (const changes of readFeed(reader.cypher, reader.naming, await feedFilterOf(reader, filter), range)) {
        found.push(...changes);
        if (found.length > limit) break;
      }
      const marked = newestFirst ? withCommitEnds(found.reverse()).reverse() : withCommitEnds(found);
      const page = marked.filter(({ sequence }) => sequence !== from).slice(0, limit);
      return page.map((change) => [String(change.sequence), change]);
    },
  };
}
