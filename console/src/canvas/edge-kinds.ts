// How an edge is drawn and described, going by what the API says of it.
import type { EdgeTraitsFragment } from '../api/generated';

export type EdgeKind = 'direct' | 'masked' | 'indirect' | 'blind';

export const EDGE_KINDS: Record<EdgeKind, { title: string; meaning: string }> = {
  direct: { title: 'Direct', meaning: 'Carries values' },
  masked: { title: 'Masked', meaning: 'Masks the values' },
  indirect: { title: 'Indirect', meaning: 'Influences the result without carrying values' },
  blind: { title: 'Blind', meaning: 'Has no column lineage' },
};

export function kindOf({ blind, transformations }: EdgeTraitsFragment): EdgeKind {
  if (blind) return 'blind';
  const direct = transformations.filter(({ type }) => type === 'DIRECT');
  if (direct.length === 0) return transformations.length > 0 ? 'indirect' : 'direct';
  return direct.every(({ masking }) => masking) ? 'masked' : 'direct';
}

export function describeEdge(edge: EdgeTraitsFragment): string {
  const subtypes = [...new Set(edge.transformations.flatMap(({ subtype }) => subtype?.toLowerCase() ?? []))];
  return [
    EDGE_KINDS[kindOf(edge)].meaning,
    subtypes.length > 0 && ` (${subtypes.join(', ').replaceAll('_', ' ')})`,
    edge.job && `, in ${edge.job.name}`,
    edge.parsed && ', as parsed from its SQL',
  ]
    .filter(Boolean)
    .join('');
}

/** The expression of a plain copy is only the name of its source, which is shown already. */
export function computationOf({ expression, transformations }: EdgeTraitsFragment): string | undefined {
  const isCopy = transformations.length > 0 && transformations.every(({ subtype }) => subtype === 'IDENTITY');
  return isCopy ? undefined : (expression ?? undefined);
}
