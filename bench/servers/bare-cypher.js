// The baselines for what the peer cannot do: one statement on Headwater's own store.
import { readFileSync } from 'node:fs';
import neo4j from 'neo4j-driver';

export class BareCypher {
  #driver;
  #database;

  constructor({ uri, username, password, database }) {
    const options = { telemetryDisabled: true, disableLosslessIntegers: true };
    this.#driver = neo4j.driver(uri, neo4j.auth.basic(username, password), options);
    this.#database = database;
  }

  /** Runs a file of bench/cypher in one round trip. `ms` includes the commit. */
  async run(name, parameters) {
    const text = readFileSync(new URL(`../cypher/${name}.cypher`, import.meta.url), 'utf8');
    const session = this.#driver.session({ database: this.#database });
    try {
      const began = performance.now();
      const { records } = await session.run(text, parameters);
      const ms = performance.now() - began;
      if (records.length !== 1) {
        throw new Error(`${name}.cypher gave ${records.length} rows. Has the store's format changed?`);
      }
      return { ms, answer: records[0].get('answer') };
    } finally {
      await session.close();
    }
  }

  async keyOf(column) {
    return `${(await this.run('find-dataset', column)).answer}.${column.name.toLowerCase()}`;
  }

  close() {
    return this.#driver.close();
  }
}
