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
  async #timed(name, parameters) {
    const text = readFileSync(new URL(`../cypher/${name}.cypher`, import.meta.url), 'utf8');
    const session = this.#driver.session({ database: this.#database, fetchSize: -1 });
    try {
      const began = performance.now();
      const { records } = await session.run(text, parameters);
      return { ms: performance.now() - began, records };
    } finally {
      await session.close();
    }
  }

  /** For a statement that gives one row, with an `answer`. */
  async run(name, parameters) {
    const { ms, records } = await this.#timed(name, parameters);
    if (records.length !== 1) {
      throw new Error(`${name}.cypher gave ${records.length} rows. Has the store's format changed?`);
    }
    return { ms, answer: records[0].get('answer') };
  }

  async rows(name) {
    return (await this.#timed(name)).records.map((record) => record.toObject());
  }

  async keyOf(column) {
    return `${(await this.run('find-dataset', column)).answer}.${column.name.toLowerCase()}`;
  }

  close() {
    return this.#driver.close();
  }
}
