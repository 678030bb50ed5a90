// The secrets that a store from before today's rules holds.
import type { Erasure } from '../../features/erasure/erase.js';
import { type SecretPlace, SecretSearch } from '../../features/erasure/secret-search.js';
import { countSetAsideSecrets, eraseSecrets } from '../../features/erasure/secrets.js';
import type { Head } from '../../store/journal/head.js';
import type { CommandRequest, Headwater } from './headwater.js';

const SEARCH_MILLISECONDS = 5000;

export interface StoredSecrets {
  searched: number;
  unsearched: number;
  facts: number;
  setAsideMessages: number;
  placeCount: number;
  places: SecretPlace[];
}

const searches = new WeakMap<Headwater, SecretSearch>();

function searchOf(headwater: Headwater, { erased }: Head): SecretSearch {
  const last = searches.get(headwater);
  const search = last && last.erased === erased ? last : new SecretSearch(erased);
  searches.set(headwater, search);
  return search;
}

/** Searches for a few seconds, from where the last search stopped. No writer waits. */
export async function storedSecrets(headwater: Headwater, first: number): Promise<StoredSecrets> {
  const head = await headwater.settledHead();
  const search = searchOf(headwater, head);
  await search.advance(headwater.database, head.facts, Date.now() + SEARCH_MILLISECONDS);
  const { searched, positions, places } = search;
  return {
    searched,
    unsearched: Math.max(head.facts - searched, 0),
    facts: positions.length,
    setAsideMessages: await countSetAsideSecrets(headwater.database),
    placeCount: places.size,
    places: [...places.values()].sort((a, b) => b.newestFact - a.newestFact).slice(0, Math.max(first, 0)),
  };
}

/** Most of the search is done before writers are made to wait. */
export async function eraseStoredSecrets(
  headwater: Headwater,
  request: CommandRequest,
): Promise<Omit<Erasure, 'commands'>> {
  await headwater.pending.applied();
  const head = await headwater.settledHead();
  await searchOf(headwater, head).advance(headwater.database, head.facts);
  const { result } = await headwater.commit(request, async (commit) => {
    const search = searchOf(headwater, commit.head);
    await search.advance(commit.cypher, commit.head.facts);
    const { commands, ...erasure } = await eraseSecrets(commit, headwater.reread, search.positions);
    return [commands, erasure];
  });
  return result;
}
