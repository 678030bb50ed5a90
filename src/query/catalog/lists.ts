import { indexBy, mapAll } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import type { AssetState, ColumnState } from '../../model/graph/state.js';
import type { SubjectKind } from '../../model/identity/naming.js';
import { type Statement, statement } from '../../store/neo4j/statements.js';
import { NOW } from '../reader/moment.js';
import { badCursor, countIn, type Listing, type Placed } from '../reader/pages.js';
import type { Asset, Column, Reader } from '../reader/reader.js';
import { type AssetFilter, labelConditions, type NameConditions, nameConditions } from './filters.js';

export type AssetSort = 'NAME' | 'NAME_DESC' | 'NEWEST' | 'OLDEST';

interface Row {
  key: string;
  place: string;
}

interface Orders {
  byName: Statement<Row>;
  byProperty: Statement<Row>;
}

function ordersAfter(filter: string): Orders {
  return {
    byName: statement('query/catalog/assets', filter, 'query/catalog/by-name'),
    byProperty: statement('query/catalog/assets', filter, 'query/catalog/by-property'),
  };
}

type CountStatement = Statement<{ count: number }>;
const [LABELLED, HOLDING] = [ordersAfter('query/catalog/labelled'), ordersAfter('query/catalog/holding')];
const COUNT: CountStatement = statement('query/catalog/assets', 'query/catalog/labelled', 'query/catalog/count');
const COUNT_ALL_COLUMNS: CountStatement = statement('query/catalog/assets', 'query/catalog/column-total');
const COUNT_COLUMNS: CountStatement = statement(
  'query/catalog/assets',
  'query/catalog/holding',
  'query/catalog/columns-within',
  'query/catalog/labelled',
  'query/catalog/count',
);
const COLUMNS = statement<{ key: string; columns: [key: string, position: number][] }>(
  'query/catalog/given',
  'query/catalog/columns-within',
  'query/catalog/labelled',
  'query/catalog/column-rows',
);

const MOST_DATASETS_AT_ONCE = 1000;

function readPage(
  reader: Reader,
  orders: Orders,
  conditions: NameConditions,
  sort: AssetSort,
  after: string | undefined,
  limit: number,
): Promise<Row[]> {
  if (sort === 'NAME') {
    const from = after !== undefined && after >= conditions.from ? `${after}\0` : conditions.from;
    return reader.cypher.run(orders.byName, { ...conditions, from, limit });
  }
  const order = { property: sort === 'NAME_DESC' ? 'sort' : 'born', descending: sort !== 'OLDEST' };
  return reader.cypher.run(orders.byProperty, { ...conditions, ...order, after: after ?? null, limit });
}

export function listAssets<S extends AssetState>(
  reader: Reader,
  kind: SubjectKind,
  filter: AssetFilter,
  sort: AssetSort,
): Listing<Asset<S>> {
  const conditions = { ...nameConditions(reader.naming, kind, filter), ...labelConditions(filter) };
  return {
    name: `${kind}s ${sort}`,
    read: async (after, limit) =>
      mapAll(await readPage(reader, LABELLED, conditions, sort, after, limit), async ({ key, place }) => [
        place,
        await reader.get<S>(key, NOW),
      ]),
    count: () => countIn(reader.cypher.run(COUNT, conditions)),
  };
}

/** Goes through the datasets that can have such columns, until the page is full. */
export function listColumns(reader: Reader, filter: AssetFilter, sort: AssetSort): Listing<Column> {
  const labels = labelConditions(filter);
  const conditions = { ...nameConditions(reader.naming, 'dataset', filter), ...labels };

  const columnsIn = async (datasets: readonly Row[], afterPosition: number = -1): Promise<Placed<string>[]> => {
    const found = indexBy(await reader.cypher.run(COLUMNS, { ...labels, keys: keysOf(datasets) }), ({ key }) => key);
    return datasets.flatMap(({ key, place }) =>
      (found.get(key)?.columns ?? [])
        .filter(([, position]) => position > afterPosition)
        .map(([column, position]): Placed<string> => [`${position} ${key} ${place}`, column]),
    );
  };

  const read = async (after: string | undefined, limit: number): Promise<Placed<string>[]> => {
    const [, position, key = '', start] = after === undefined ? [] : (/^(\d+) (\S+) (.*)$/s.exec(after) ?? badCursor());
    let columns = start === undefined ? [] : await columnsIn([{ key, place: start }], Number(position));
    for (let [place, size] = [start, 8]; columns.length < limit; size = Math.min(size * 4, MOST_DATASETS_AT_ONCE)) {
      const datasets = await readPage(reader, HOLDING, conditions, sort, place, size);
      columns = columns.concat(await columnsIn(datasets));
      if (datasets.length < size) break;
      place = datasets.at(-1)?.place;
    }
    return columns.slice(0, limit);
  };

  const isNarrowed =
    labels.any !== null ||
    labels.possible !== null ||
    labels.all.length + labels.present.length + labels.absent.length > 0;
  return {
    name: `columns ${sort}`,
    read: async (after, limit) =>
      mapAll(await read(after, limit), async ([place, key]) => [place, await reader.get<ColumnState>(key, NOW)]),
    count: () => countIn(reader.cypher.run(isNarrowed ? COUNT_COLUMNS : COUNT_ALL_COLUMNS, conditions)),
  };
}
