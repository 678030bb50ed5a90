import { indexBy } from '../../base/collections.js';
import { typesDiffer } from '../../model/schemas/types.js';

interface Listed {
  id: string;
  type?: string;
}

interface Unmatched<F> {
  field: F;
  index: number;
  /** How far the column stands after the nearest column that both lists have. */
  gap: string;
}

function unmatched<F extends Listed>(fields: readonly F[], others: readonly F[]): Unmatched<F>[] {
  const shared = new Set(others.map(({ id }) => id));
  let anchor = { id: '', index: -1 };
  return fields.flatMap((field, index) => {
    if (!shared.has(field.id)) return [{ field, index, gap: `${index - anchor.index} ${anchor.id}` }];
    anchor = { id: field.id, index };
    return [];
  });
}

/** Pairs each removed column with an added one that has its position and type. */
export function likelyRenames<F extends Listed>(
  before: readonly F[],
  after: readonly F[],
  mayBe: (from: F, to: F) => boolean,
): [from: F, to: F][] {
  const gone = new Set(unmatched(before, after));
  const come = new Set(unmatched(after, before));
  const pairs: [F, F][] = [];
  for (const place of ['gap', 'index'] as const) {
    const leavers = indexBy(gone, (candidate) => candidate[place]);
    for (const to of come) {
      const from = leavers.get(to[place]);
      if (!from || typesDiffer(from.field.type, to.field.type) || !mayBe(from.field, to.field)) continue;
      pairs.push([from.field, to.field]);
      gone.delete(from);
      come.delete(to);
    }
  }
  return pairs;
}
