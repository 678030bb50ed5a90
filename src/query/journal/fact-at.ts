import { indexBy, required } from '../../base/collections.js';
import { loaderOf } from '../../base/loader.js';
import { type Fact, loadFacts } from '../../store/journal/facts.js';
import type { Reader } from '../reader/reader.js';

export async function factAt(reader: Reader, position: number): Promise<Fact> {
  const load = async (keys: string[]): Promise<Map<string, Fact>> =>
    indexBy(await loadFacts(reader.cypher, keys.map(Number)), (fact) => String(fact.position));
  const facts = reader.memo('facts', () => loaderOf(load));
  return required(await facts.load(String(position)), `the fact ${position}`);
}
