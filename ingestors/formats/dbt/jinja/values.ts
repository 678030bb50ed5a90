// Python's values as Jinja sees them, and the values that only a run of dbt could give.
import { isObject } from '../../../../src/base/json.js';

export type Keywords = Map<string, Value>;
export type Callable = (args: Value[], keywords: Keywords) => Value;
export type Dict = Map<Value, Value>;
export type Value = undefined | null | boolean | number | string | Value[] | Dict | Callable | Instance | Unknown;

/** An object with attributes, such as a relation. */
export class Instance {
  constructor(
    readonly attribute: (name: string) => Value,
    readonly text: string = '',
    /** Set if a template can call the object as a function. */
    readonly call?: Callable,
  ) {}
}

export interface Traits {
  /** The value describes the run, as a time or a status does, so it holds neither SQL nor a table's values. */
  isRunMetadata?: boolean;
  /** The queries whose results the value is made from. */
  queries?: string[];
  /** The most likely value, such as the default of a variable that is not set here. */
  guess?: { value: Value };
}

export class Unknown {
  constructor(
    readonly id: number,
    readonly traits: Traits,
  ) {}
}

/** An unknown value prints as a placeholder: its id between two characters of Unicode's private use area. */
export const PLACEHOLDER = /\uE000(\d+)\uE001/g;

export function hasPlaceholder(value: Value): value is string {
  return typeof value === 'string' && value.includes('\uE000');
}

export function isTrue(value: Value): boolean {
  return Array.isArray(value) ? value.length > 0 : value instanceof Map ? value.size > 0 : Boolean(value);
}

function quoted(value: Value): string {
  return typeof value === 'string' ? (value.includes("'") ? `"${value}"` : `'${value}'`) : textOf(value);
}

export function textOf(value: Value): string {
  if (value === undefined || typeof value === 'function') return '';
  if (value === null || typeof value === 'boolean') return value ? 'True' : value === null ? 'None' : 'False';
  if (value instanceof Instance) return value.text;
  if (Array.isArray(value)) return `[${value.map(quoted).join(', ')}]`;
  if (value instanceof Map) return `{${[...value].map((pair) => pair.map(quoted).join(': ')).join(', ')}}`;
  if (!(value instanceof Unknown)) return String(value);
  const { guess, isRunMetadata } = value.traits;
  return guess && !isRunMetadata ? textOf(guess.value) : `\uE000${value.id}\uE001`;
}

export function areEqual(a: Value, b: Value): boolean {
  return a === b || (typeof a === 'object' && typeof b === 'object' && textOf(a) === textOf(b));
}

export function itemsOf(value: Value): Value[] {
  if (typeof value === 'string') return Array.from(value);
  return value instanceof Map ? [...value.keys()] : Array.isArray(value) ? value : [];
}

export function fromJson(json: unknown): Value {
  if (Array.isArray(json)) return json.map(fromJson);
  return isObject(json) ? new Map(Object.entries(json).map(([key, item]) => [key, fromJson(item)])) : (json as Value);
}

export function toJson(value: Value): unknown {
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [textOf(key), toJson(item)]));
  return typeof value === 'object' && value !== null ? textOf(value) : value;
}

/** A function whose arguments may be given by position or by these names. */
export function withParameters(names: string, body: (...args: Value[]) => Value): Callable {
  const list = names.split(' ');
  return (args, keywords) => body(...list.map((name, at) => (at < args.length ? args[at] : keywords.get(name))));
}

/** Keeps a template from reaching what JavaScript's objects inherit. */
export function lookUp<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
