// The syntax tree of @polyglot-sql/sdk. A node is an object with one key, its kind. Only types are imported.
import type { ast } from '@polyglot-sql/sdk';

export type Node = ast.Expression;
type KindsOf<T> = T extends unknown ? keyof T : never;
export type Kind = KindsOf<Node>;
export type Body<K extends Kind> = Extract<Node, Record<K, unknown>>[K];
export type Identifier = Body<'identifier'>;

export function kindOf(node: Node): Kind {
  for (const kind in node) return kind as Kind;
  return 'null';
}

/** Whether an object of the tree is a node, and not the body of one or a list. */
export function isNode(tree: object): tree is Node {
  let kind: string | undefined;
  for (const key in tree) {
    if (kind !== undefined) return false;
    kind = key;
  }
  if (kind === undefined || kind === 'this' || kind < '_') return false;
  const body = (tree as Record<string, unknown>)[kind];
  return typeof body === 'object' && !Array.isArray(body) && (body !== null || kind === 'null');
}

/** Whether a member of a node holds only metadata, such as a position or comments. */
export function isMetadata(member: string): boolean {
  return member === 'span' || member === 'inferred_type' || member.endsWith('comments');
}

/** The outermost nodes in some part of a tree, in order. */
export function nodesIn(tree: unknown, found: Node[] = []): Node[] {
  if (typeof tree !== 'object' || tree === null) return found;
  if (Array.isArray(tree)) for (const each of tree) nodesIn(each, found);
  else if (isNode(tree)) found.push(tree);
  else for (const key in tree) if (!isMetadata(key)) nodesIn((tree as Record<string, unknown>)[key], found);
  return found;
}

/** The text of a string literal. */
export function stringOf(node: Node | undefined): string | undefined {
  const literal = bodyOf(node && bare(bodyOf(node, 'cast')?.this ?? node), 'literal');
  return literal && /^(?:national_|dollar_)?string$/.test(literal.literal_type) ? String(literal.value) : undefined;
}

export function bodyOf<K extends Kind>(node: Node | null | undefined, kind: K): Body<K> | undefined {
  return (node as Partial<Record<K, Body<K>>> | null | undefined)?.[kind];
}

/** The members of a node's body, whatever its kind. */
export function membersOf(node: Node): Record<string, unknown> {
  return (node as unknown as Record<string, Record<string, unknown> | null>)[kindOf(node)] ?? {};
}

const QUERIES = new Set<Kind>(['select', 'union', 'intersect', 'except', 'subquery', 'values']);

export function isQuery(node: Node): boolean {
  return QUERIES.has(kindOf(node));
}

/** Strips the parentheses and comments around a node. */
export function bare(node: Node): Node {
  const inner = (bodyOf(node, 'paren') ?? bodyOf(node, 'annotated'))?.this;
  return inner ? bare(inner) : node;
}

/** The items of a parenthesised list, or the one node. */
export function itemsOf(node: Node): Node[] {
  return bodyOf(node, 'tuple')?.expressions ?? [node];
}

/** `a.b.c` as its parts, if the node is no more than that. */
export function pathOf(node: Node): Identifier[] | undefined {
  if ('identifier' in node) return [node.identifier];
  if ('column' in node) return node.column.table ? [node.column.table, node.column.name] : [node.column.name];
  if (!('dot' in node) || node.dot.field.name === '*') return undefined;
  const start = pathOf(node.dot.this);
  return start && [...start, node.dot.field];
}

/** Splits an identifier at its dots, since the parser leaves some dotted names in one piece. */
export function split(identifier: Identifier): Identifier[] {
  return identifier.name.split('.').map((name) => ({ ...identifier, name }));
}

export function identifier(name: string, quoted: boolean = false): Identifier {
  return { name, quoted, trailing_comments: [] };
}

/** The name without its database and schema, in lower case. */
export function lastPart(name: readonly Identifier[]): string {
  return name.at(-1)?.name.toLowerCase() ?? '';
}

export function setOperation(node: Node): Body<'union'> | undefined {
  return bodyOf(node, 'union') ?? bodyOf(node, 'intersect') ?? bodyOf(node, 'except');
}

export function partsOf({ catalog, schema, name }: Body<'table'>): Identifier[] {
  return [catalog, schema, name].flatMap((part) => (part ? split(part) : []));
}

/** A call's name as it was written, in lower case. Many functions have a kind of node to themselves. */
export function calledName(node: Node): string {
  if ('method_call' in node) {
    const { this: before, method } = node.method_call;
    return [...(pathOf(before) ?? []), method].map(({ name }) => name.toLowerCase()).join('.');
  }
  const { name, original_name: original } = membersOf(node);
  const written = typeof original === 'string' && /^\w/.test(original) ? original : name;
  return typeof written === 'string' ? written.toLowerCase() : kindOf(node);
}

/** Whether a table of this one-part name is read anywhere in a tree. */
export function readsTable(tree: unknown, name: string): boolean {
  if (typeof tree !== 'object' || tree === null) return false;
  const table = bodyOf(tree as Node, 'table');
  if (typeof table?.name === 'object' && !table.schema && table.name.name.toLowerCase() === name) return true;
  return Object.values(tree).some((child) => readsTable(child, name));
}

/** Attaches a value to nodes under a symbol. A WeakMap would make garbage collection several times slower. */
export class Annotation<T> {
  private readonly key = Symbol();

  of(node: Node): T | undefined {
    return (membersOf(node) as Record<symbol, T>)[this.key];
  }

  set(node: Node, value: T): void {
    (membersOf(node) as Record<symbol, T>)[this.key] = value;
  }
}
