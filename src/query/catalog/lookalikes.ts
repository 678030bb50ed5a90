// Names that may be one table. Each rule gives a name a signature, and names that share one are reported together.
import { groupBy, uniqueBy } from '../../base/collections.js';
import type { Name } from '../../model/facts/reports.js';
import { BY_NAME } from '../../model/graph/sort-keys.js';

export interface Lookalike<N> {
  names: N[];
  reason: string;
}

const DEFAULT_PORT = /:(?:5432|3306|1433|1521|5439|9092|9083|8020|443)$/;
const SAME_SCHEME = new Map(Object.entries({ postgresql: 'postgres', s3a: 's3', s3n: 's3', sqlserver: 'mssql' }));
const DATE_OR_ID =
  /\d{4}[-/_]?\d\d[-/_]?\d\d(?:[T_ -]?\d\d(?:[-:_]?\d\d){0,2})?|\b\d{10,13}\b|[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/g;

function plainAddress(namespace: string): string {
  const address = namespace
    .toLowerCase()
    .replace(/^jdbc:/, '')
    .replace(/\/$/, '')
    .replace(DEFAULT_PORT, '')
    .replace('127.0.0.1', 'localhost');
  return address.replace(/^\w+/, (scheme) => SAME_SCHEME.get(scheme) ?? scheme);
}

const SIGNATURES: Record<string, (name: Name) => string[]> = {
  'They differ only in letter case or outer slashes.': ({ namespace, name }) => [
    namespace,
    name.toLowerCase().replace(/^\/|\/$/g, ''),
  ],
  'Their namespaces are spellings of one address.': ({ namespace, name }) => [plainAddress(namespace), name],
  'They differ only in a date or an id.': ({ namespace, name }) => [namespace, name.replace(DATE_OR_ID, '#')],
  'They have one full name in different namespaces.': ({ namespace, name }) =>
    name.split('.').length >= 3 ? [name] : [namespace, name],
};

/** `public.orders` beside `shop.public.orders`. */
function qualified<N extends Name>(names: readonly N[]): Lookalike<N>[] {
  const byName = new Map(names.map((name) => [JSON.stringify([name.namespace, name.name]), name]));
  return names.flatMap((long) => {
    const parts = long.name.split('.').slice(-4);
    return parts.slice(1).flatMap((_, index) => {
      const short = byName.get(JSON.stringify([long.namespace, parts.slice(index + 1).join('.')]));
      return short ? [{ names: [short, long], reason: 'One lacks the database or schema that the other has.' }] : [];
    });
  });
}

export function lookalikesAmong<N extends Name>(names: readonly N[]): Lookalike<N>[] {
  const sorted = names.toSorted(BY_NAME);
  const found = Object.entries(SIGNATURES).flatMap(([reason, signature]) =>
    [...groupBy(sorted, (name) => JSON.stringify(signature(name))).values()]
      .filter((group) => group.length > 1)
      .map((group) => ({ names: group, reason })),
  );
  return uniqueBy([...found, ...qualified(sorted)], (lookalike) => JSON.stringify(lookalike.names));
}
