import type { AssetRef } from './answers.js';

/** Drops extra members, which GraphQL refuses. TypeScript lets a caller pass a whole dataset where a name is wanted. */
export function bare(ref: AssetRef): AssetRef {
  if ('id' in ref) return { id: ref.id };
  if ('job' in ref) return { job: { namespace: ref.job.namespace, name: ref.job.name } };
  if ('dataset' in ref) return { dataset: { namespace: ref.dataset.namespace, name: ref.dataset.name } };
  const { namespace, dataset, name } = ref.column;
  return { column: { namespace, dataset, name } };
}
