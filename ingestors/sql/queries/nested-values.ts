// Tracks the structs, objects and arrays that a query builds, so that taking one part brings only its own sources.
import { chunks } from '../../../src/base/collections.js';
import { CONDITIONAL, merge, TRANSFORMATION, through } from '../analysis/flow.js';
import {
  type Column,
  either,
  fieldOf,
  flowOf,
  reshaped,
  unnamedField,
  type Value,
  withFlow,
} from '../analysis/relation.js';
import { type Body, bodyOf, type Node, pathOf, stringOf } from '../syntax/tree.js';
import { nameSet } from './function-kinds.js';

/** An argument of a function, or an operand of an operator. */
export interface Operand {
  node: Node;
  value: Value;
  /** The operand's name, as in `a := b` or `b AS a`. */
  parameter?: string;
}

const FROM_PAIRS = nameSet(`named_struct map json_object json_build_object jsonb_build_object object_construct
  object_construct_keep_null`);
const FROM_FIELDS = nameSet('struct struct_func struct_pack');
const ARRAYS =
  nameSet(`array array_func array_construct list_value list_pack json_array json_build_array jsonb_build_array
  array_agg list collect_list collect_set group_array json_agg jsonb_agg json_array_agg json_group_array`);
/** These functions return one of their arguments, or the same value in another form, so its fields are kept. */
const SAME_SHAPE =
  nameSet(`coalesce if_null is_null nvl nvl2 null_if if if_func iff iif try any_value arbitrary first last min max
  max_by min_by arg_max arg_min first_value last_value nth_value lag lead to_json to_jsonb row_to_json to_json_string to_variant
  parse_json try_parse_json json json_strip_nulls jsonb_strip_nulls json_unquote array_reverse array_sort sort_array array_distinct
  array_concat_agg array_slice list_slice list_sort list_reverse list_distinct`);
const ELEMENTS = nameSet(`unnest explode explode_outer array_first array_last list_first list_last
  json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text`);
const BY_KEY = nameSet(`subscript get element_at try_element_at struct_extract list_extract array_extract list_element
  json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text map_extract_value`);
const BY_PATH =
  nameSet(`json_extract json_extract_scalar json_extract_string jsonb_extract jsonb_extract_scalar json_value
  json_query get_json_object get_path`);
const PATH = /^\$?[\p{L}\p{N}_.[\]]+$/u;
const KEEPS_FIELDS = /^(?:jsonb?|variant|object|super)$/i;

export function structOf(fields: Column[]): Value {
  return { flow: through(flowOf(fields), TRANSFORMATION), fields, built: true };
}

export function arrayOf(element: Value): Value {
  return element.array ? { flow: element.flow } : { ...element, array: true };
}

/**
 * Any one element of an array. For an object that the query built, that is any of its values, so fields are dropped.
 */
export function elementOf(whole: Value): Value {
  if (whole.built && !whole.array) return { flow: through(whole.flow, TRANSFORMATION) };
  return { ...reshaped(whole), array: undefined };
}

/** Applies a function that builds or takes apart a nested value, or returns undefined. `marks` is by operand. */
export function applyToParts(
  name: string,
  node: Node,
  operands: readonly Operand[],
  marks: readonly number[],
): Value | undefined {
  const [first, second] = operands;
  if (!first) return undefined;
  if (FROM_FIELDS.has(name)) return structOf(operands.map(fieldFrom));
  if (name === 'row' || name === 'tuple') {
    return structOf(operands.map(({ value, parameter }, i) => ({ ...value, name: parameter ?? unnamedField(i) })));
  }
  if (FROM_PAIRS.has(name) || name === 'mapfunc') return objectOf(name, operands);
  if (BY_KEY.has(name)) return operands.slice(1).reduce(partOf, first.value);
  if (BY_PATH.has(name) && second) {
    const others = through(merge(operands.slice(2).map(({ value }) => value.flow)), TRANSFORMATION);
    return withFlow(atPath(first.value, second, node), others);
  }
  // The remaining functions matter only if an operand has fields.
  if (!operands.some(({ value }) => value.fields)) return undefined;
  if (ELEMENTS.has(name) && !second) return elementOf(first.value);
  const cast = bodyOf(node, 'cast') ?? bodyOf(node, 'try_cast') ?? bodyOf(node, 'safe_cast');
  if (cast) return converted(first.value, cast.to);
  if (name === 'concat' && operands.every(({ value }) => isObject(value))) {
    return structOf(operands.flatMap(({ value }) => reshaped(value).fields ?? []));
  }
  if ((name === 'sub' || name === 'objectdelete') && isObject(first.value)) return withoutKeys(first.value, operands);
  if (!SAME_SHAPE.has(name) && !ARRAYS.has(name)) return undefined;
  const marked = operands.map(({ value }, index) => reshaped(value, marks[index]));
  const conditions = merge(marked.filter((_, index) => marks[index] === CONDITIONAL).map(({ flow }) => flow));
  const chosen = withFlow(either(marked.filter((_, index) => marks[index] !== CONDITIONAL)), conditions);
  return ARRAYS.has(name) ? arrayOf(chosen) : chosen;
}

function isObject({ built, fields, array }: Value): boolean {
  return !!built && !!fields && !array;
}

function fieldFrom({ node, value, parameter }: Operand, index: number): Column {
  return { ...value, name: parameter ?? pathOf(node)?.at(-1)?.name ?? unnamedField(index) };
}

function objectOf(name: string, operands: readonly Operand[]): Value | undefined {
  const [only] = operands;
  if (only && operands.length === 1 && 'star' in only.node) return reshaped(only.value);
  // The parser lists all the keys of `{'a': x, 'b': y}` before its values.
  const half = operands.length / 2;
  const pairs =
    name === 'mapfunc' ? operands.slice(0, half).map((key, i) => [key, operands[half + i]]) : chunks(operands, 2);
  const fields = pairs.flatMap(([key, item]): Column[] => {
    const text = stringOf(key?.node);
    return text === undefined || !item ? [] : [{ ...item.value, name: text }];
  });
  return fields.length === half ? structOf(fields) : undefined;
}

function partOf(whole: Value, key: Operand): Value {
  const name = stringOf(key.node);
  if (name !== undefined) return reshaped(fieldOf(whole, name));
  return withFlow(elementOf(whole), through(key.value.flow, CONDITIONAL));
}

function atPath(whole: Value, path: Operand, node: Node): Value {
  const text = stringOf(path.node);
  if (text === undefined) return partOf(whole, path);
  const { arrow_syntax: isArrow, hash_arrow_syntax: isList } =
    bodyOf(node, 'json_extract') ?? bodyOf(node, 'json_extract_scalar') ?? {};
  if (isArrow && !text.startsWith('$')) return partOf(whole, path);
  const dotted = isList ? text.replace(/^\{|\}$/g, '').replaceAll(',', '.') : text;
  if (!PATH.test(dotted)) return { flow: through(whole.flow, TRANSFORMATION) };
  const steps = dotted.match(/[^$.[\]]+/g) ?? [];
  return reshaped(steps.reduce((at, step) => (/^\d+$/.test(step) ? elementOf(at) : fieldOf(at, step)), whole));
}

function converted(value: Value, to: Body<'data_type'>): Value | undefined {
  if (KEEPS_FIELDS.test(to.data_type === 'custom' ? to.name : to.data_type.replace('_', ''))) return reshaped(value);
  if (to.data_type === 'array' && value.array) {
    const element = converted({ ...value, array: false }, to.element_type);
    return element && arrayOf(element);
  }
  if (to.data_type !== 'struct' || !isObject(value) || to.fields.length !== value.fields?.length) return undefined;
  // Engines differ in whether they match fields by name or by position, so the two must agree.
  const names = to.fields.map(({ name }) => name.toLowerCase());
  if (value.fields.some(({ name }, index) => ![-1, index].includes(names.indexOf(name.toLowerCase())))) {
    return undefined;
  }
  return structOf(value.fields.map((field, index) => ({ ...reshaped(field), name: to.fields[index]?.name ?? '' })));
}

function withoutKeys(whole: Value, operands: readonly Operand[]): Value | undefined {
  const keys = operands.slice(1).flatMap(({ node }) => {
    const list = bodyOf(node, 'array_func')?.expressions ?? [node];
    return list.map(stringOf);
  });
  if (keys.includes(undefined)) return undefined;
  return structOf((reshaped(whole).fields ?? []).filter(({ name }) => !keys.includes(name)));
}
