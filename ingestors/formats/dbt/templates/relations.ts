// What `ref`, `this` and `adapter.get_columns_in_relation` give to a template.
import { isDefined } from '../../../../src/base/collections.js';
import type { CatalogTable, Node } from '../artifacts.js';
import { columnsInOrder } from '../columns.js';
import {
  type Callable,
  fromJson,
  Instance,
  isTrue,
  type Keywords,
  lookUp,
  textOf,
  type Value,
  withParameters,
} from '../jinja/values.js';

const PARTS = ['database', 'schema', 'identifier'] as const;

export type Path = { [Part in (typeof PARTS)[number]]?: string | undefined };

export class Relation extends Instance {
  /** `quote` is the character around each part, if there is one. */
  constructor(
    readonly path: Path,
    quote: string,
    text: string = PARTS.flatMap((part) => (path[part] ? `${quote}${path[part]}${quote}` : [])).join('.'),
  ) {
    const changed = (change: Path): Relation => new Relation({ ...path, ...change }, quote);
    const members = (): Record<string, Value> => ({
      ...path,
      name: path.identifier,
      table: path.identifier,
      project: path.database,
      dataset: path.schema,
      is_cte: text.startsWith('__dbt__cte__'),
      metadata: fromJson({ type: 'Relation' }),
      get: ([key]) => this.attribute(textOf(key)),
      render: () => text,
      quote: () => this,
      without_identifier: () => changed({ identifier: undefined }),
      replace_path: (_, keywords) => changed(pathIn(keywords)),
      incorporate: (_, keywords) => changed(pathIn(keywords.get('path'))),
      include: (args, keywords) => {
        const dropped = PARTS.filter((part, at) => !isTrue(args[at] ?? keywords.get(part) ?? true));
        return changed(Object.fromEntries(dropped.map((part) => [part, undefined])));
      },
    });
    super((name) => lookUp(members(), name), text);
  }

  get name(): string {
    return PARTS.map((part) => this.path[part])
      .filter(isDefined)
      .join('.');
  }
}

function pathIn(settings: Value | Keywords): Path {
  const given = settings instanceof Map ? PARTS.filter((part) => settings.has(part)) : [];
  return Object.fromEntries(given.map((part) => [part, textOf((settings as Keywords).get(part) ?? '') || undefined]));
}

/** For `api.Relation.create` and `adapter.get_relation`. */
export function relationMaker(quote: string): Callable {
  return withParameters(
    PARTS.join(' '),
    (...parts) => new Relation(pathIn(new Map(PARTS.map((part, at) => [part, parts[at]]))), quote),
  );
}

export function relationOf(node: Node, quote: string): Relation {
  const { database, schema, identifier = node.alias ?? node.name, relation_name } = node;
  return new Relation({ database, schema, identifier }, quote, relation_name);
}

export function columnsOf(table: CatalogTable, quote: (name: string) => string): Value[] {
  return columnsInOrder(table).map(({ name, type = '' }) => {
    const is = (pattern: RegExp) => (): boolean => pattern.test(type);
    const members: Record<string, Value> = {
      name,
      column: name,
      quoted: quote(name),
      data_type: type,
      dtype: type.replace(/\(.*\)/, ''),
      is_string: is(/^(?:text|character|varchar|string)/i),
      is_integer: is(/^(?:small|big)?int/i),
      is_float: is(/^(?:real|float|double)/i),
      is_numeric: is(/^(?:numeric|decimal|number)/i),
      is_number: is(/^(?:(?:small|big)?int(?!erval)|real|float|double|numeric|decimal|number)/i),
    };
    return new Instance((key) => lookUp(members, key), name);
  });
}

/** The names that adapters have for some of dbt's types. */
const TYPE_NAMES: Record<string, Record<string, string>> = {
  bigquery: { TEXT: 'STRING', FLOAT: 'FLOAT64', INTEGER: 'INT64' },
  databricks: { LONG: 'BIGINT', TEXT: 'STRING' },
  spark: {},
  trino: { STRING: 'VARCHAR', FLOAT: 'DOUBLE' },
};

/** The members of `api.Column`, on which macros such as `dbt.type_string()` rest. */
export function columnClassOf(adapter: string = ''): Record<string, Value> {
  const names = lookUp(TYPE_NAMES, adapter) ?? { STRING: 'TEXT' };
  return {
    translate_type: ([type]) => lookUp(names, textOf(type).toUpperCase()) ?? type,
    string_type: ([size]) => `character varying(${textOf(size)})`,
    numeric_type: ([type, precision, scale]) =>
      isDefined(precision) && isDefined(scale) ? `${textOf(type)}(${textOf(precision)},${textOf(scale)})` : type,
  };
}
