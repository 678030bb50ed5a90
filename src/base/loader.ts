import DataLoader from 'dataloader';

export const KEYS_AT_ONCE = 5000;

/** A DataLoader over a look-up that may leave keys out, as Cypher does with keys that match nothing. */
export function loaderOf<V>(
  load: (keys: string[]) => Promise<Map<string, V>>,
  maxBatchSize: number = KEYS_AT_ONCE,
): DataLoader<string, V | undefined> {
  return new DataLoader(
    async (keys: readonly string[]) => {
      const found = await load([...keys]);
      return keys.map((key) => found.get(key));
    },
    { maxBatchSize },
  );
}

export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}
