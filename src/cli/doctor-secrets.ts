// The doctor's section on secrets that an older store holds. It says where they are, and never what they are.

import { count } from '../base/text.js';
import type { Client } from '../client/client.js';
import type { Result } from '../client/operations.js';
import { readRoles } from './roles.js';
import { style } from './terminal.js';
import { more, section, table } from './text.js';

type StoredSecrets = Result<typeof QUERY>['storedSecrets'];

const QUERY = `query StoredSecrets($first: Int) {
  storedSecrets(first: $first) {
    searched unsearched facts setAsideMessages placeCount places { subject path facts newestFact }
  }
}`;

/** Each request makes the server search the journal for five more seconds. */
const MOST_SEARCHES = 6;

/** Returns null unless the caller is an admin, since nobody else may ask. */
export async function findSecrets(client: Client, first: number): Promise<StoredSecrets | null> {
  if (!(await readRoles(client)).includes('ADMIN')) return null;
  for (let searches = 1; ; searches += 1) {
    const { storedSecrets } = await client.graphql(QUERY, { first });
    if (storedSecrets.unsearched === 0 || searches === MOST_SEARCHES) return storedSecrets;
  }
}

export function describeSecrets(found: StoredSecrets | null): string[] {
  if (!found) return [style.dim('Stored secrets were not looked for: that takes an admin.')];
  const { facts, setAsideMessages, unsearched, places, placeCount } = found;
  const rest =
    unsearched > 0 ? [`Not searched for secrets yet: ${count(unsearched, 'fact')}. Run this again to go on.`] : [];
  if (facts + setAsideMessages === 0) {
    return unsearched > 0 ? rest : [`${style.green('✓')} No stored secret was found.`];
  }
  const rows = places.map((place) => [
    place.subject,
    place.path,
    count(place.facts, 'fact'),
    style.dim(`newest: ${place.newestFact}`),
  ]);
  return section(`Facts that hold secrets or personal values: ${facts.toLocaleString('en')}`, [
    style.dim('Change those credentials, and erase them with `headwater journal erase-secrets --reason TEXT`.'),
    ...table(rows),
    ...more(places.length, placeCount, '(raise --limit)'),
    ...(setAsideMessages > 0 ? [`And ${count(setAsideMessages, 'set-aside Kafka message')}.`] : []),
    ...rest,
  ]);
}
