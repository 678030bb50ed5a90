// The value of a function or an operator, from those of its operands.
import type { Analysis } from '../analysis/analysis.js';
import { blindTo, type Flow, HASH, merge, OPAQUE, TRANSFORMATION, through } from '../analysis/flow.js';
import type { Value } from '../analysis/relation.js';
import { treeOf } from '../parsing/parse.js';
import { tokensOf } from '../syntax/tokens.js';
import { bare, bodyOf, calledName, identifier, kindOf, type Node, split, stringOf } from '../syntax/tree.js';
import { engineName, isBuiltin, readsOnlyArguments } from './builtins.js';
import {
  canonicalName,
  isHash,
  isOfOtherEngine,
  isPgcryptoHash,
  isPredicate,
  markOf,
  markOfArgument,
  nameSet,
} from './function-kinds.js';
import { applyToParts, type Operand } from './nested-values.js';
import type { Scope } from './scope.js';

/** The kinds of node that the parser uses for a call of any function, which the node then names. */
const CALLS = nameSet('function aggregate_function method_call combined_parameterized_agg parameterized_agg');
/** The parser's names for syntax whose result is made only from its operands. */
const OPERATORS =
  nameSet(`and or xor not neg add sub mul div mod int_div concat d_pipe collation cast try_cast safe_cast tuple
  bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift bitwise_right_shift is_null is_true is_false any all operator
  subscript array_slice array_func struct struct_func map_func star_map var_map jsonb_delete_at_path jsonb_extract
  jsonb_extract_scalar json_cast json_key_value json_value_array at_time_zone from_time_zone interval prior connect_by_root
  variadic introducer unicode_string byte_string hex_string_expr heredoc grouping_sets format_phrase order_by
  cast_to_str_type combined_agg_func
  cosine_distance euclidean_distance manhattan_distance dot_product`);
/** The parser's own names for functions that the engines spell otherwise. */
const RENAMED =
  nameSet(`if_func sum_if char_func mod_func trunc_func string_func lower_hex approx_distinct approx_quantile
  approx_quantiles bitwise_count bitwise_and_agg bitwise_or_agg bitwise_xor_agg current_datetime current_timestamp_ltz
  md5_digest sha1_digest sha2_digest decode_case get_extract regexp_split pad stuff from_base int64 float64 to_map json_format
  array_all array_any array_sum range_bucket st_point st_distance convert_to_charset translate_characters
  date_str_to_date date_to_date_str str_to_time str_to_unix number_to_str time_to_str time_to_unix time_str_to_date
  time_str_to_time time_str_to_unix unix_to_str unix_to_time unix_to_time_str ts_or_ds_add ts_or_ds_diff ts_or_ds_to_date
  ts_or_ds_to_datetime ts_or_ds_to_time ts_or_ds_to_timestamp try_base64_decode_binary try_base64_decode_string
  str_position`);

/** The query that these functions are given runs on another server. */
const REMOTE = /dblink|openquery|openrowset|external_query|_query$/;

/** Whether a kind of node is known to have all its inputs as operands. */
export function isKnownKind(kind: string): boolean {
  const name = canonicalName(kind);
  return OPERATORS.has(name) || CALLS.has(name) || isPredicate(name) || RENAMED.has(name) || isBuiltin(name);
}

/** Works out the value of a call. `written` is the function's name as the SQL gives it, with any schema. */
export function applyCall(node: Node, written: string, operands: readonly Operand[], scope: Scope): Value {
  const { analysis } = scope;
  const kind = canonicalName(kindOf(node));
  const all = (mark: number): Value => ({ flow: through(merge(operands.map(({ value }) => value.flow)), mark) });
  if (!OPERATORS.has(kind) && !isPredicate(kind)) {
    if (isMask(written, analysis)) return all(HASH);
    const args = operands.map(({ value, parameter }) => ({ ...value, parameter }));
    const result = analysis.call(split(identifier(written)), args);
    if (result) return scope.scalar(result);
    if (isEngineHash(written, operands, analysis)) return all(HASH);
    if (CALLS.has(kind) && !readsOnlyArguments(written, analysis.dialect)) {
      const nodes = operands.map((operand) => operand.node);
      return { flow: merge([all(TRANSFORMATION).flow, unknownCall(written, nodes, analysis)]) };
    }
  }
  // Comparing a boolean with TRUE or FALSE reveals its whole value.
  if (isPredicate(kind) && operands.some((operand) => 'boolean' in bare(operand.node))) return all(TRANSFORMATION);
  const name = nameOf(node, written, operands);
  if (isOfOtherEngine(name, analysis.dialect)) return all(TRANSFORMATION);
  const mark = markOf(name, kind);
  const marks = operands.map((_, index) => markOfArgument(name, index, operands.length, mark, analysis.dialect.name));
  const parts = applyToParts(name, node, operands, marks);
  return parts ?? { flow: merge(operands.map(({ value }, index) => through(value.flow, marks[index] ?? mark))) };
}

/** The name under which a call is looked up. `a = ANY (…)` is a predicate, but ClickHouse's `any(a)` is not. */
function nameOf(node: Node, written: string, operands: readonly Operand[]): string {
  if ('any' in node || 'all' in node) return operands.length > 1 ? 'in' : 'anyvalue';
  // `a OPERATOR(public.=) b`, as PostgreSQL prints a comparison of an extension's type.
  const operator = bodyOf(bodyOf(node, 'operator')?.operator, 'identifier')?.name ?? '';
  return /(?:^|\.)(?:[<>]=?|=|<>|!=|!?~~?\*?)$/.test(operator) ? 'eq' : canonicalName(written);
}

/** A function of unknown body may read any table of the statement, and those of a query passed to it as text. */
export function unknownCall(written: string, args: readonly Node[], analysis: Analysis): Flow {
  analysis.calls.add(written);
  analysis.gap('UNSUPPORTED', `What the function ${written} reads is not known.`);
  const texts = REMOTE.test(written) ? [] : args.flatMap((arg) => stringOf(arg) ?? []);
  const trees = texts
    .filter((text) => /^\s*(?:select|with)\s/i.test(text))
    .flatMap((text) => treeOf(tokensOf(text, analysis.dialect), analysis.dialect) ?? []);
  return blindTo([OPAQUE, ...trees.map((tree) => analysis.query(tree, { analysis }).rows)]);
}

/** Whether the policy lists a function as masking. The two names match if either only leaves out the schema. */
function isMask(written: string, { masks }: Analysis): boolean {
  return [...masks].some(
    (mask) => `.${mask}`.endsWith(`.${written}`) || (mask.includes('.') && written.endsWith(`.${mask}`)),
  );
}

function isEngineHash(written: string, operands: readonly Operand[], { dialect }: Analysis): boolean {
  const last = operands.at(-1)?.node;
  if (!last) return false;
  return (
    isHash(canonicalName(engineName(written) ?? ''), dialect) ||
    isPgcryptoHash(written, stringOf(last) ?? calledName(last), dialect)
  );
}
