import { by, indexBy, type NonEmpty } from '../../../src/base/collections.js';
import type { CatalogTable, Node } from './artifacts.js';
import { nameOf } from './labels.js';

export interface Field {
  name: string;
  type?: string;
  description?: string;
  fields?: Field[];
}

/** BigQuery lists the fields of a struct after it, under dotted names. */
function nested(flat: readonly Field[]): Field[] {
  const byPath = new Map<string, Field>();
  const top: Field[] = [];
  for (const field of flat) {
    const dot = field.name.lastIndexOf('.');
    const parent = dot > 0 ? byPath.get(field.name.slice(0, dot)) : undefined;
    const placed = { ...field, name: parent ? field.name.slice(dot + 1) : field.name };
    byPath.set(field.name, placed);
    if (parent) parent.fields ??= [];
    (parent?.fields ?? top).push(placed);
  }
  return top;
}

function described(nodes: readonly Node[]): Field[] {
  return nodes
    .flatMap((node) => Object.values(node.columns))
    .map((column) => ({ name: nameOf(column), description: column.description }));
}

export function columnsInOrder({ columns }: CatalogTable): CatalogTable['columns'][string][] {
  return Object.values(columns).sort(by(({ index }) => index));
}

/** The catalog's columns with the project's descriptions. Case is ignored, since Snowflake's catalog is in capitals. */
export function cataloguedFields(nodes: NonEmpty<Node>, table: CatalogTable): Field[] {
  const texts = described(nodes).filter(({ description }) => description);
  const exact = indexBy(texts.toReversed(), ({ name }) => name);
  const folded = indexBy(texts.toReversed(), ({ name }) => name.toLowerCase());
  const columns = columnsInOrder(table);
  return nested(
    columns.map(({ name, type, comment }) => {
      const description = (exact.get(name) ?? folded.get(name.toLowerCase()))?.description ?? comment;
      return { name, type, description };
    }),
  );
}

/** The columns that the project documents. They get no types, which is how a schema says that it may be partial. */
export function documentedFields(nodes: NonEmpty<Node>): Field[] {
  return nested([...indexBy(described(nodes).toReversed(), ({ name }) => name).values()].toReversed());
}
