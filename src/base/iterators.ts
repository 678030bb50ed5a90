/** An iterator whose `return` works while `next` is pending. A generator's would wait for the next value. */
export function endable<T>(
  next: () => Promise<IteratorResult<T>>,
  end: () => Promise<unknown> | undefined,
): AsyncIterableIterator<T> {
  const stream: AsyncIterableIterator<T> = {
    next,
    async return() {
      await end();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]: () => stream,
  };
  return stream;
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
