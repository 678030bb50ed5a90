// A load may name a file where the export named its folder, or the reverse. The two datasets then share their data.
import { flatMapAll, unique } from '../../../src/base/collections.js';
import { datasetAt, urlOfDataset } from '../../sql/syntax/locations.js';
import type { KnownAssets } from './known-assets.js';
import type { Slice } from './slices.js';

/** Whether one location contains another. Redshift and Snowflake also take a prefix, such as `out/orders_`. */
function holds(outer: string, inner: string): boolean {
  return inner !== outer && inner.startsWith(/[_-]$/.test(outer) ? outer : `${outer}/`);
}

/** Gives, for the names that a slice reads, the files and folders in or around them that the slices write or the server has. */
export async function overlapsAmong(
  slices: readonly Slice[],
  known: KnownAssets,
): Promise<(reads: string[]) => string[]> {
  const stores = unique(slices.flatMap(({ reads }) => [...reads].flatMap((name) => datasetAt(name)?.namespace ?? [])));
  const stored = await flatMapAll(stores, async (namespace) =>
    (await known.names('datasets', namespace)).flatMap((name) => urlOfDataset({ namespace, name }) ?? []),
  );
  const places = unique([...stored, ...slices.flatMap(({ outputs }) => outputs.filter(datasetAt))]);
  return (reads) =>
    reads.filter(datasetAt).flatMap((read) => places.filter((place) => holds(place, read) || holds(read, place)));
}
