// Python's operators, and the methods of its strings, lists and dictionaries. A missing member gives `undefined`.
import { Unrenderable } from './tokens.js';
import { areEqual, type Callable, type Dict, Instance, itemsOf, lookUp, textOf, type Value } from './values.js';

export const MOST_ITEMS = 100_000;

function trimmed(text: string, characters: Value, sides: { start?: true; end?: true }): string {
  const isCut = (character: string = ''): boolean =>
    typeof characters === 'string' ? characters.includes(character) : /\s/.test(character);
  let [from, to] = [0, text.length];
  while (sides.start && from < to && isCut(text[from])) from++;
  while (sides.end && from < to && isCut(text[to - 1])) to--;
  return text.slice(from, to);
}

function split(text: string, separator: Value, most: Value): string[] {
  if (typeof separator !== 'string') return text.split(/\s+/).filter(Boolean);
  const parts = text.split(separator);
  const isCapped = typeof most === 'number' && most >= 0 && parts.length > most;
  return isCapped ? [...parts.slice(0, most), parts.slice(most).join(separator)] : parts;
}

function stringMethods(text: string): Record<string, Callable> {
  return {
    lower: () => text.toLowerCase(),
    upper: () => text.toUpperCase(),
    strip: ([characters]) => trimmed(text, characters, { start: true, end: true }),
    lstrip: ([characters]) => trimmed(text, characters, { start: true }),
    rstrip: ([characters]) => trimmed(text, characters, { end: true }),
    startswith: ([start]) => [start].flat().some((one) => text.startsWith(textOf(one))),
    endswith: ([end]) => [end].flat().some((one) => text.endsWith(textOf(one))),
    replace: ([old, next]) => text.split(textOf(old)).join(textOf(next)),
    split: ([separator, most]) => split(text, separator, most),
    find: ([part]) => text.indexOf(textOf(part)),
    join: ([items]) => itemsOf(items).map(textOf).join(text),
    format: (args, keywords) => {
      let next = 0;
      return text.replace(/\{\{|\}\}|\{(\w*)\}/g, (all, key?: string) =>
        key === undefined ? all.charAt(0) : textOf(keywords.get(key) ?? args[key ? Number(key) : next++]),
      );
    },
  };
}

function listMethods(list: Value[]): Record<string, Callable> {
  const indexOf = (item: Value): number => list.findIndex((other) => areEqual(item, other));
  const change = (at: number, removed: number, added: Value[]): null => {
    if (list.length + added.length > MOST_ITEMS) throw new Unrenderable('a list is too long');
    if (at >= 0) list.splice(at, removed, ...added);
    return null;
  };
  return {
    append: ([item]) => change(list.length, 0, [item]),
    extend: ([items]) => change(list.length, 0, Array.isArray(items) ? items : [items]),
    insert: ([at, item]) => change(Number(at), 0, [item]),
    remove: ([item]) => change(indexOf(item), 1, []),
    pop: ([at = -1]) => list.splice(Number(at), 1)[0],
    index: ([item]) => indexOf(item),
    copy: () => [...list],
  };
}

function dictMethods(dict: Dict): Record<string, Callable> {
  return {
    get: ([key, fallback = null], keywords) => (dict.has(key) ? dict.get(key) : (keywords.get('default') ?? fallback)),
    keys: () => [...dict.keys()],
    values: () => [...dict.values()],
    items: () => [...dict],
    copy: () => new Map(dict),
    update: ([other], keywords) => {
      for (const [key, item] of [...(other instanceof Map ? other : []), ...keywords]) dict.set(key, item);
      return null;
    },
  };
}

function methodOf(holder: Value, name: Value): Value {
  if (typeof holder === 'string') return lookUp(stringMethods(holder), textOf(name));
  if (Array.isArray(holder)) return lookUp(listMethods(holder), textOf(name));
  return holder instanceof Map ? lookUp(dictMethods(holder), textOf(name)) : undefined;
}

export function itemOf(holder: Value, key: Value): Value {
  if (holder instanceof Instance) return holder.attribute(textOf(key));
  if (holder instanceof Map) return holder.get(key);
  return typeof key === 'number' ? itemsOf(holder).at(key) : undefined;
}

function slice(whole: Value, from: Value, to: Value, step: Value): Value {
  const bound = (value: Value): number | undefined => (typeof value === 'number' ? value : undefined);
  const items = itemsOf(whole).slice(bound(from), bound(to));
  const picked = step === -1 ? items.reverse() : items.filter((_, at) => at % (bound(step) ?? 1) === 0);
  return typeof whole === 'string' ? picked.map(textOf).join('') : picked;
}

function compare(a: Value, b: Value): number {
  return typeof a === 'number' && typeof b === 'number'
    ? a - b
    : Number(textOf(a) > textOf(b)) - Number(textOf(a) < textOf(b));
}

export function interpolate(text: string, args: readonly Value[]): string {
  let next = 0;
  return text.replace(/%[sd%]/g, (mark) => (mark === '%%' ? '%' : textOf(args[next++])));
}

function add(a: Value, b: Value): Value {
  if (Array.isArray(a)) return [...a, ...(Array.isArray(b) ? b : [b])];
  return typeof a === 'number' && typeof b === 'number' ? a + b : textOf(a) + textOf(b);
}

function multiply(a: Value, b: Value): Value {
  if (typeof a === 'number') return a * Number(b);
  if (Number(b) * itemsOf(a).length > MOST_ITEMS) throw new Unrenderable('a list is too long');
  const copies = Array.from({ length: Number(b) }, () => itemsOf(a)).flat();
  return typeof a === 'string' ? copies.map(textOf).join('') : copies;
}

export const COMPARISONS: Record<string, (a: Value, b: Value) => boolean> = {
  '==': areEqual,
  '!=': (a, b) => !areEqual(a, b),
  '<': (a, b) => compare(a, b) < 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>': (a, b) => compare(a, b) > 0,
  '>=': (a, b) => compare(a, b) >= 0,
  in: (a, b) => (typeof b === 'string' ? b.includes(textOf(a)) : itemsOf(b).some((item) => areEqual(item, a))),
};

export const OPERATORS: Record<string, (...operands: Value[]) => Value> = {
  ...COMPARISONS,
  '.': (holder, name) => methodOf(holder, name) ?? itemOf(holder, name),
  '[]': itemOf,
  '[:]': slice,
  '+': add,
  '-': (a, b) => Number(a) - Number(b),
  '*': multiply,
  '/': (a, b) => Number(a) / Number(b),
  '//': (a, b) => Math.floor(Number(a) / Number(b)),
  '%': (a, b) => (typeof a === 'string' ? interpolate(a, Array.isArray(b) ? b : [b]) : Number(a) % Number(b)),
  '**': (a, b) => Number(a) ** Number(b),
};

export function sorted(items: readonly Value[], keyOf: (item: Value) => Value): Value[] {
  return items.toSorted((a, b) => compare(keyOf(a), keyOf(b)));
}
