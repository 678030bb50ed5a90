// Data.Rentgen, through its REST API, in the same form as headwater.js. It takes events only from Kafka.
import { startOfNight } from '../estate/events.js';
import { Http } from './http.js';

/** The most hops that its lineage gives. */
export const DEEPEST = 10;

export class DataRentgen extends Http {
  static TOPIC = 'input.runs';
  /** It gives a table's columns only as part of its lineage, which has no tags or owners. */
  hasTags = false;
  hasOwners = false;
  /** It keeps an indirect edge's source column and target table, but not its target column. */
  hasIndirectEdges = false;
  searchesJobs = false;
  #authorization;

  /** Its dummy provider takes any name and password. */
  async signIn() {
    const body = new URLSearchParams({ username: 'bench', password: 'bench' });
    const { access_token } = await (await fetch(`${this.url}/v1/auth/token`, { method: 'POST', body })).json();
    this.#authorization = `Bearer ${access_token}`;
  }

  async #get(path, parameters) {
    const address = `/v1/${path}?${new URLSearchParams(parameters).toString()}`;
    const { ms, text } = await this.send('GET', address, undefined, { authorization: this.#authorization });
    return { ms, data: JSON.parse(text) };
  }

  async completedRuns(night) {
    const period = { since: startOfNight(night), until: startOfNight(night + 1) };
    return (await this.#get('runs', { ...period, status: 'SUCCEEDED', page_size: 1 })).data.meta.total_count;
  }

  /** It asks for a table's id. Looking that up is not timed. */
  async #lineage(table, parameters) {
    const { items } = (await this.#get('datasets', { search_query: table, page_size: 50 })).data;
    const { id } = items.find(({ data }) => data.name === table && data.location.name === 'estate');
    const question = { start_node_id: id, since: startOfNight(0), direction: 'UPSTREAM', granularity: 'DATASET' };
    return { id, ...(await this.#get('datasets/lineage', { ...question, ...parameters })) };
  }

  /** It answers for the whole table. Picking out the column's part is not timed. */
  async upstream({ dataset, name }) {
    const { ms, data } = await this.#lineage(dataset, { depth: DEEPEST, include_column_lineage: true });
    const named = ({ id }, column) => `${data.nodes.datasets[id].name}.${column}`;
    const all = data.relations.direct_column_lineage.flatMap(({ from, to, fields }) =>
      Object.entries(fields).flatMap(([target, sources]) =>
        sources.map(({ field }) => [named(from, field), named(to, target)]),
      ),
    );
    const into = Map.groupBy(all, ([, target]) => target);
    const columns = new Set([`${dataset}.${name}`]);
    for (const column of columns) for (const [source] of into.get(column) ?? []) columns.add(source);
    return { ms, columns: [...columns], edges: all.filter(([, target]) => columns.has(target)) };
  }

  async table(name) {
    const { id, ms, data } = await this.#lineage(name, { depth: 1 });
    const table = data.nodes.datasets[id];
    return { ms, name: table.name, columns: table.schema.fields };
  }

  async search(search_query, page_size) {
    const { ms, data } = await this.#get('datasets', { search_query, page_size });
    return { ms, hits: data.items.map(({ data: { location, name } }) => ({ namespace: location.name, name })) };
  }
}
