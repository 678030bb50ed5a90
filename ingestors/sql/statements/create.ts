// CREATE TABLE, CREATE VIEW and ALTER TABLE.
import { uniqueBy } from '../../../src/base/collections.js';
import type { Field } from '../../../src/model/facts/reports.js';
import type { Analysis } from '../analysis/analysis.js';
import { NOTHING } from '../analysis/flow.js';
import { isTemporary } from '../analysis/local-tables.js';
import { columnsNamed, type Item, isColumn, isOpen, sameName } from '../analysis/relation.js';
import { readTable, renamed } from '../analysis/tables.js';
import { withCtes } from '../queries/query.js';
import { type DataType, typeText } from '../syntax/data-types.js';
import { type Body, bodyOf, type Identifier, partsOf, pathOf } from '../syntax/tree.js';
import { definitionsIn, fieldsDefined, fieldsOfColumns } from './column-definitions.js';
import type { Targets } from './targets.js';
import { Unsupported } from './write-builder.js';

export function createTable(create: Body<'create_table'>, analysis: Analysis, targets: Targets): void {
  const name = partsOf(create.name);
  const temporary = create.temporary || /TEMP|VOLATILE/i.test(create.table_modifier ?? '') || isTemporary(name);
  const creation = { name, temporary, ifNotExists: create.if_not_exists };
  const definitions = definitionsIn(create);
  if (create.clone_source) return targets.create(creation, readTable(partsOf(create.clone_source), { analysis }));
  if (create.as_select) {
    const { items, rows } = analysis.query(create.as_select, withCtes(create.with_cte, { analysis }));
    // MySQL matches the column definitions to the query's columns by name, so they rename nothing.
    const names = analysis.dialect.name === 'mysql' ? [] : create.columns.map((column) => column.name);
    const relation = { items: renamed(items, names, analysis, true), rows };
    if (create.with_data !== false) return targets.create(creation, relation);
    const fields = fieldsOfColumns(relation.items.filter(isColumn), analysis);
    return targets.define(creation, fields, relation.items.some(isOpen));
  }
  const likes = create.constraints.flatMap((each) => ('Like' in each ? [each.Like.source] : []));
  const models = [...(create.inherits ?? []), ...likes];
  const copied = models.flatMap((model) => readTable(partsOf(model), { analysis }).items);
  const fields = [...fieldsOfColumns(copied.filter(isColumn), analysis), ...fieldsDefined(definitions, analysis)];
  targets.define(creation, fields, copied.some(isOpen) || fields.length === 0 || !!create.partition_of);
}

export function createView(create: Body<'create_view'>, analysis: Analysis, targets: Targets): void {
  const { items, rows } = analysis.query(create.query, { analysis });
  const typed = (create.schema?.expressions ?? []).flatMap(
    (node) => bodyOf(node, 'column_def')?.name ?? pathOf(node) ?? [],
  );
  const names = create.columns.length > 0 ? create.columns.map((column) => column.name) : typed;
  const creation = { name: partsOf(create.to_table ?? create.name), temporary: create.temporary };
  targets.create(creation, { items: renamed(items, names, analysis, true), rows });
  const local = create.materialized ? undefined : analysis.local(creation.name);
  if (!local) return;
  let { writes } = analysis.locals;
  local.refresh = () => {
    if (writes === analysis.locals.writes) return;
    writes = analysis.locals.writes;
    const again = analysis.query(create.query, { analysis });
    analysis.state.add(local, { items: renamed(again.items, names, analysis, true), rows: again.rows });
  };
}

export function alterTable({ name: table, actions }: Body<'alter_table'>, analysis: Analysis, targets: Targets): void {
  const name = partsOf(table);
  for (const action of actions) {
    const local = analysis.local(name);
    const contents = local && !local.isAppendOnly ? analysis.state.get(local) : undefined;
    const known = contents ? undefined : targets.tableFor({ name });
    const { dropped, from, to } = changeOf(action);
    if (!contents && from && to) targets.renameColumn(name, from, to);
    if (local && contents) {
      analysis.state.set(local, { ...contents, items: alterItems(contents.items, action, analysis) });
    }
    if (!known) continue;
    for (const column of dropped) targets.dropColumn(known, column);
    analysis.catalog.alter(known, (fields) => alterFields(fields, action, analysis));
  }
}

type Action = Body<'alter_table'>['actions'][number];

function changeOf(action: Action): {
  added: Body<'column_def'>[];
  dropped: Identifier[];
  from?: Identifier;
  to?: Identifier;
} {
  if ('AddColumn' in action) return { added: [action.AddColumn.column], dropped: [] };
  if ('AddColumns' in action) return { added: action.AddColumns.columns, dropped: [] };
  if ('DropColumn' in action) return { added: [], dropped: [action.DropColumn.name] };
  if ('DropColumns' in action) return { added: [], dropped: action.DropColumns.names };
  if ('Raw' in action || 'ReplacePartition' in action || 'RenameTable' in action || 'SwapWith' in action) {
    throw new Unsupported();
  }
  const change =
    'RenameColumn' in action ? action.RenameColumn : 'ChangeColumn' in action ? action.ChangeColumn : undefined;
  return { added: [], dropped: [], from: change?.old_name, to: change?.new_name };
}

/** The column to which an action gives another type, under its name before the action. */
function retypingOf(action: Action): { name: Identifier; type: DataType } | undefined {
  if ('ModifyColumn' in action) {
    return { name: action.ModifyColumn.column.name, type: action.ModifyColumn.column.data_type };
  }
  if ('ChangeColumn' in action) {
    const { old_name: name, data_type: type } = action.ChangeColumn;
    return type ? { name, type } : undefined;
  }
  if (!('AlterColumn' in action)) return undefined;
  const { name, action: change } = action.AlterColumn;
  return typeof change === 'object' && 'SetDataType' in change
    ? { name, type: change.SetDataType.data_type }
    : undefined;
}

function alterItems(items: Item[], action: Action, analysis: Analysis): Item[] {
  const { added, dropped, from, to } = changeOf(action);
  const unlisted = from && to && columnsNamed(items, from.name).length === 0 && items.find(isOpen)?.find(from.name);
  const all = unlisted ? [...items, { ...unlisted, name: from.name }] : items;
  const kept = all.flatMap((item): Item[] => {
    if (!isColumn(item)) return [item];
    if (dropped.some(({ name }) => sameName(name, item.name))) return [];
    return [from && to && sameName(from.name, item.name) ? { ...item, name: analysis.spell(to) } : item];
  });
  const fresh = added.map(({ name }) => ({ name: analysis.spell(name), flow: NOTHING }));
  return [...kept, ...fresh.filter(({ name }) => !kept.some((item) => isColumn(item) && sameName(item.name, name)))];
}

function alterFields(fields: readonly Field[], action: Action, analysis: Analysis): Field[] {
  const { added, dropped, from, to } = changeOf(action);
  const under = (path: string, { name }: Identifier): boolean =>
    `${path}.`.toLowerCase().startsWith(`${name}.`.toLowerCase());
  const moved = (path: string): string =>
    from && to && under(path, from) ? analysis.spell(to) + path.slice(from.name.length) : path;
  const retyped = retypingOf(action);
  const typed = (field: Field): Field =>
    retyped && sameName(retyped.name.name, field.name)
      ? { ...field, type: typeText(retyped.type, analysis.dialect) }
      : field;
  const kept = fields
    .map(typed)
    .filter((field) => !dropped.some((name) => under(field.name, name)))
    .map((field) => ({ ...field, name: moved(field.name), parent: field.parent && moved(field.parent) }));
  return uniqueBy([...kept, ...fieldsDefined(added, analysis)], ({ name }) => name.toLowerCase());
}
