import { required } from '../../base/collections.js';
import { loaderOf } from '../../base/loader.js';
import { type Fact, loadFacts } from '../../store/journal/facts.js';
import type { Reader } from '../reader/reader.js';

export async function factAt(reader: Reader, position: number): Promise<Fact> {
  const facts = reader.memo('facts', () =>
    loaderOf(
      async (keys) =>
        new Map((await loadFacts(reader.cypher, keys.map(Number))).map((fact) => [String(fact.position), fact])),
    ),
  );
  return required(await facts.load(String(position)), `the fact ${position}`);
}
