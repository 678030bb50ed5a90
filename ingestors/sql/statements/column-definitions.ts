// The columns that CREATE TABLE lists.
import type { Field } from '../../../src/model/facts/reports.js';
import type { Analysis } from '../analysis/analysis.js';
import type { Column } from '../analysis/relation.js';
import { type DataType, typeText } from '../syntax/data-types.js';
import { type Body, bodyOf, itemsOf } from '../syntax/tree.js';
import { storedType } from '../typing/checker.js';

type Definition = Body<'column_def'>;

/** The column definitions, followed by Hive's partition columns. */
export function definitionsIn(create: Body<'create_table'>): Definition[] {
  const partitions = create.properties
    .flatMap((property) => bodyOf(property, 'partitioned_by_property')?.this ?? [])
    .flatMap((list) => bodyOf(list, 'schema')?.expressions ?? itemsOf(list))
    .flatMap((node) => bodyOf(node, 'column_def') ?? []);
  return [...create.columns, ...partitions, ...(create.with_partition_columns ?? [])];
}

export function fieldsDefined(definitions: readonly Definition[], analysis: Analysis): Field[] {
  const flatten = (name: string, type: DataType, parent?: string): Field[] => {
    const element = type.data_type === 'array' ? type.element_type : type;
    const members = element.data_type === 'struct' ? element.fields : [];
    const text = members.length > 0 ? type.data_type : typeText(type, analysis.dialect);
    return [
      { name, parent, type: text },
      ...members.flatMap((member) => flatten(`${name}.${member.name}`, member.data_type, name)),
    ];
  };
  return definitions.flatMap((definition) => {
    const [column, ...members] = flatten(analysis.spell(definition.name), definition.data_type);
    const nullable = definition.primary_key ? false : (definition.nullable ?? undefined);
    return column ? [{ ...column, nullable, description: definition.comment ?? undefined }, ...members] : [];
  });
}

export function fieldsOfColumns(columns: readonly Column[], analysis: Analysis, parent?: string): Field[] {
  analysis.spend(columns.length);
  return columns.flatMap((column) => {
    const name = parent === undefined ? column.name : `${parent}.${column.name}`;
    const type = analysis.types && { type: storedType(column.type) };
    return [{ name, parent, ...type }, ...fieldsOfColumns(column.fields ?? [], analysis, name)];
  });
}
