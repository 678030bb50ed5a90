// The peer, through its REST API, in the same form as headwater.js.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { NAMESPACE } from '../estate/events.js';
import { Http } from './http.js';

const ATTEMPTS = 5;
const NAMESPACE_PATH = `/api/v1/namespaces/${encodeURIComponent(NAMESPACE)}`;

export class Marquez extends Http {
  hasBatches = false;
  hasTags = true;
  hasOwners = false;
  hasIndirectEdges = true;
  searchesJobs = true;
  /** Events that were sent again. Marquez stores each attempt. */
  retries = 0;
  #postgresUrl;

  constructor({ url, postgresUrl }) {
    super(url);
    this.#postgresUrl = postgresUrl;
  }

  async #get(path, parameters) {
    const { ms, text } = await this.send('GET', `${path}?${new URLSearchParams(parameters).toString()}`);
    return { ms, data: JSON.parse(text) };
  }

  async requireFresh() {
    const { status } = await this.exchange('GET', NAMESPACE_PATH);
    if (status !== 404) throw new Error(`Marquez must be fresh, but ${NAMESPACE_PATH} gave ${status}.`);
  }

  /** Senders can deadlock in its database. OpenLineage's clients try again after a 500, and so does this. */
  async sendEvent(body) {
    for (let attempt = 1; attempt < ATTEMPTS; attempt += 1) {
      if ((await this.exchange('POST', '/api/v1/lineage', body)).status === 201) return;
      this.retries += 1;
    }
    await this.send('POST', '/api/v1/lineage', body);
  }

  async storedFacts() {
    const all = { after: '2000-01-01T00:00:00Z', before: '2100-01-01T00:00:00Z', limit: 1 };
    return (await this.#get('/api/v1/events/lineage', all)).data.totalCount - this.retries;
  }

  /** Its tags do not pass from a table to the columns, and its tables have no owners. */
  async labelTable(name, { tag }) {
    const path = `${NAMESPACE_PATH}/datasets/${name}`;
    await this.send('PUT', `/api/v1/tags/${tag}`, '{}');
    await this.send('POST', `${path}/tags/${tag}`);
    for (const field of (await this.#get(path)).data.fields) {
      await this.send('POST', `${path}/fields/${field.name}/tags/${tag}`);
    }
  }

  async upstream({ namespace, dataset, name }) {
    const prefix = `datasetField:${namespace}:`;
    const { ms, data } = await this.#get('/api/v1/column-lineage', {
      nodeId: `${prefix}${dataset}:${name}`,
      depth: 20,
    });
    const nameOf = (id) => id.slice(prefix.length).replace(':', '.');
    return {
      ms,
      columns: data.graph.map(({ id }) => nameOf(id)),
      edges: data.graph.flatMap(({ outEdges }) =>
        outEdges.map(({ origin, destination }) => [origin, destination].map(nameOf)),
      ),
    };
  }

  async table(name) {
    const { ms, data } = await this.#get(`${NAMESPACE_PATH}/datasets/${name}`);
    const labelled = ({ name, type, tags }) => ({ name, type, tags: tags.map((tag) => tag.toLowerCase()), owners: [] });
    return { ms, ...labelled(data), columns: data.fields.map(labelled) };
  }

  async search(q, limit) {
    const { ms, data } = await this.#get('/api/v1/search', { q, limit });
    return { ms, hits: data.results };
  }

  async #sql(statement) {
    const args = ['--no-psqlrc', '--quiet', '--tuples-only', '--dbname', this.#postgresUrl, '--command', statement];
    return (await promisify(execFile)('psql', args)).stdout;
  }

  /** Fresh statistics and no dead rows, as autovacuum would leave it after a night. */
  async tidy() {
    if (this.#postgresUrl) await this.#sql('VACUUM ANALYZE');
  }

  /** Tables and indexes, without the write-ahead log. */
  async storeBytes() {
    if (!this.#postgresUrl) throw new Error("Set MARQUEZ_POSTGRES_URL to measure the peer's disk.");
    await this.#sql('CHECKPOINT');
    return Number(await this.#sql('SELECT pg_database_size(current_database())'));
  }
}
