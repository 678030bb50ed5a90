// Fills a scope with what FROM and its joins name.
import { flowIn } from './expression.js';
import { blindTo, JOIN, through } from './flow.js';
import { locationIn } from './locations.js';
import {
  type Column,
  columnsNamed,
  either,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  type Relation,
  reshaped,
  sameName,
  without,
} from './relation.js';
import { Scope } from './scope.js';
import { elementsOf, pivot, tableFunction, unpivot } from './table-functions.js';
import { readTable, renamed, reportUnplaced, unknownRelation } from './tables.js';
import {
  type Body,
  bare,
  bodyOf,
  type Identifier,
  identifier,
  isQuery,
  kindOf,
  membersOf,
  type Node,
  partsOf,
  pathOf,
  split,
} from './tree.js';

type Join = Body<'join'>;

interface Naming {
  alias?: Identifier | null;
  column_aliases?: Identifier[];
}

export function readFrom(tables: readonly Node[], joins: readonly Join[], scope: Scope): void {
  let before: Item[] = [];
  let left: Item[] = [];
  for (const table of tables) {
    before = scope.items;
    left = addSource(table, scope);
    scope.items = [...before, ...left];
  }
  // A join binds more tightly than a comma.
  for (const join of joins) {
    if (join.kind === 'Implicit') [before, left] = [scope.items, []];
    left = addJoin(join, left, before, scope);
    scope.analysis.spend(scope.items.length);
  }
}

export function addLateralViews(views: readonly Body<'lateral_view'>[], scope: Scope): void {
  for (const view of views) {
    scope.items = [...scope.items, ...addSource(view.this, scope, { ...view, alias: view.table_alias })];
  }
}

function addJoin(join: Join, left: Item[], before: Item[], scope: Scope): Item[] {
  const right = join.kind.endsWith('Array') ? arrayJoin(join.this, scope) : addSource(join.this, scope);
  const natural = join.kind.startsWith('Natural');
  const names = natural ? commonNames(left, right, scope) : join.using.map((name) => scope.analysis.spell(name));
  const shared = names.map((name): Column => {
    const sides = [scope.within(left, name), scope.within(right, name)] as const;
    scope.rows.push(through(either(sides).flow, JOIN));
    const value = /Full|^Outer$/.test(join.kind) ? either(sides) : sides[/Right/.test(join.kind) ? 1 : 0];
    return { ...value, name: columnsNamed(left, name)[0]?.name ?? name };
  });
  const others = (items: Item[]): Item[] => {
    if (names.length === 0) return items;
    return items.filter((item) => !isColumn(item) || !names.some((name) => sameName(name, item.name)));
  };
  let joined = [...shared, ...others(left), ...others(right)];
  scope.items = [...before, ...joined];
  scope.rows.push(through(flowIn([join.on, join.match_condition], scope), JOIN));

  if (/Semi|Anti/.test(join.kind)) joined = join.kind.startsWith('Right') ? right : left;
  for (const clause of join.pivots ?? []) joined = pivoted(clause, joined, scope);
  scope.items = [...before, ...joined];
  return joined;
}

function commonNames(left: Item[], right: Item[], scope: Scope): string[] {
  const open = [...left, ...right].filter(isOpen);
  if (open.length > 0) {
    reportUnplaced(open, scope.analysis);
    scope.rows.push(blindTo([flowOf(left), flowOf(right)]));
  }
  return left
    .filter(isColumn)
    .map(({ name }) => name)
    .filter((name) => columnsNamed(right, name).length > 0);
}

/** ClickHouse's ARRAY JOIN. Without an alias, the element takes the array's name and flow. */
function arrayJoin(node: Node, scope: Scope): Item[] {
  return (bodyOf(node, 'tuple')?.expressions ?? [node]).flatMap((each) => {
    const alias = bodyOf(each, 'alias');
    return alias ? [{ name: alias.alias.name, flow: reshaped({ flow: flowIn(alias.this, scope) }).flow }] : [];
  });
}

/** Adds one thing in FROM to the scope's sources, and returns its columns. */
export function addSource(wrapped: Node, scope: Scope, outer: Naming = {}): Item[] {
  const node = bare(wrapped);
  if ('alias' in node) return addSource(node.alias.this, scope, node.alias);
  if ('lateral' in node) {
    const { this: inner, alias, column_aliases: names = [] } = node.lateral;
    return addSource(
      inner,
      scope,
      alias ? { alias: identifier(alias), column_aliases: names.map((name) => identifier(name)) } : outer,
    );
  }
  const { alias, column_aliases: names = [] } =
    outer.alias || outer.column_aliases?.length ? outer : (membersOf(node) as Naming);
  const add = (items: Item[], name: string[] = []): Item[] => {
    scope.analysis.spend(items.length);
    scope.sources.push({ name: alias?.name ? [alias.name] : name, items });
    return items;
  };
  const addRelation = ({ items, rows }: Relation, name?: string[]): Item[] => {
    scope.rows.push(scope.analysis.charge(rows));
    // Copied, so that the two sides of a self-join are told apart.
    const copies = new Map(items.map((item) => [item, isColumn(item) ? { ...item } : without(item, [])]));
    return add(
      renamed(
        items.map((item) => copies.get(item) ?? item),
        names,
        scope.analysis,
      ),
      name,
    );
  };

  const files = filesIn(node);
  if (files) return addRelation(readTable(files, scope));
  const name = tableName(node);
  if (name) {
    // BigQuery and Redshift unnest an array by naming it: `FROM orders o, o.items`.
    const isArray =
      scope.analysis.dialect.structs && name.length > 1 && scope.source([name[0]?.name ?? ''])?.name.length === 1;
    if (isArray) return add(elementsOf(scope.resolve(name), (alias ?? name.at(-1))?.name ?? '', scope));
    return addRelation(
      readTable(name, scope),
      name.map((part) => part.name),
    );
  }
  if ('joined_table' in node || ('subquery' in node && !isQuery(bare(node.subquery.this)))) {
    const { left, joins } = 'joined_table' in node ? node.joined_table : { left: node.subquery.this, joins: [] };
    const outside = scope.items;
    let items = addSource(left, scope);
    scope.items = [...outside, ...items];
    for (const join of joins) items = addJoin(join, items, outside, scope);
    scope.items = outside;
    return add(renamed(items, names, scope.analysis));
  }
  if (isQuery(node)) return addRelation(scope.analysis.query(node, seesSiblings(node, scope) ? scope : scope.parent));
  if ('pivot' in node || 'unpivot' in node) {
    const inner = new Scope(scope.parent, scope.rows);
    return pivoted(node, addSource('pivot' in node ? node.pivot.this : node.unpivot.this, inner), scope, inner);
  }
  if (/^(?:raw|match_recognize|stage_reference|parameter|placeholder|literal)$/.test(kindOf(node))) {
    scope.analysis.gap('UNSUPPORTED', 'FROM reads a stage, a file, a parameter or a pattern, which is not followed.');
    return addRelation(unknownRelation('a source in FROM'));
  }
  return add(
    tableFunction(
      node,
      alias?.name ?? '',
      names.map((each) => scope.analysis.spell(each)),
      scope,
    ),
  );
}

/** The parser does not always say that a subquery is lateral. One that names a sibling must be. */
function seesSiblings(node: Node, scope: Scope): boolean {
  const names = (tree: unknown): boolean => {
    if (typeof tree !== 'object' || tree === null) return false;
    scope.analysis.spend(1);
    const table = bodyOf(tree as Node, 'column')?.table;
    if (table) return scope.sources.some(({ name }) => sameName(name.at(-1) ?? '', table.name));
    return Object.values(tree).some(names);
  };
  return scope.sources.length > 0 && (!!bodyOf(node, 'subquery')?.lateral || 'values' in node || names(node));
}

/** `FROM 's3://…'`, ``FROM parquet.`s3://…` ``, or a function such as `read_parquet('s3://…')`. */
function filesIn(node: Node): Identifier[] | undefined {
  const [table, call] = [bodyOf(node, 'table'), bodyOf(node, 'function')];
  const isReader = /^(?:read_(?:parquet|csv|n?d?json|files)(?:_auto)?|(?:parquet|delta|iceberg)_scan)$/i.test(
    call?.name ?? '',
  );
  const text = table?.name.name ?? bodyOf(isReader ? call?.args[0] : node, 'literal')?.value;
  return typeof text === 'string' ? locationIn(text) : undefined;
}

function tableName(node: Node): Identifier[] | undefined {
  const table = bodyOf(node, 'table');
  const call = bodyOf(table?.identifier_func ?? node, 'function');
  const literal = call?.name.toLowerCase() === 'identifier' ? bodyOf(call.args[0], 'literal') : undefined;
  if (literal?.literal_type === 'string') return split(identifier(literal.value));
  return table ? partsOf(table) : pathOf(node);
}

function pivoted(node: Node, source: Item[], scope: Scope, inner: Scope = scope): Item[] {
  inner.items = source;
  const clause = bodyOf(node, 'pivot') ?? bodyOf(node, 'unpivot');
  const made = 'pivot' in node ? pivot(node.pivot, inner) : 'unpivot' in node ? unpivot(node.unpivot, inner) : source;
  const items = renamed(made, clause?.alias_columns ?? [], scope.analysis);
  scope.sources.push({ name: clause?.alias ? [clause.alias.name] : (inner.sources[0]?.name ?? []), items });
  return items;
}
