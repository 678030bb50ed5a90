// How built-in functions use their arguments. Names are compared in lower case and without underscores.

import { AGGREGATION, CONDITIONAL, COUNT, TRANSFORMATION } from '../analysis/flow.js';
import type { Dialect } from '../syntax/dialects.js';

export function nameSet(text: string): Set<string> {
  return new Set(text.replaceAll('_', '').split(/\s+/));
}

export function canonicalName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1).replace(/[_ ]/g, '');
}

/** Hash functions are listed by engine, since the same name may be a user-defined function in another engine. */
const HASHES: [engines: RegExp, names: Set<string>][] = [
  [/^(?!sqlite|tsql|fabric|oracle)/, nameSet('md5 md5_digest')],
  [/postgresql|cockroachdb|risingwave|materialize/, nameSet('sha224 sha256 sha384 sha512 hashtext hashtextextended')],
  [/redshift/, nameSet('sha sha1 sha2 func_sha1 fnv_hash checksum crc32 murmur3_32_hash farm_fingerprint64')],
  [/duckdb/, nameSet('md5_number md5_number_lower md5_number_upper sha1 sha256 hash')],
  [/snowflake/, nameSet('md5_hex md5_binary md5_number_lower64 md5_number_upper64 hash')],
  [/snowflake/, nameSet('sha1 sha1_hex sha1_binary sha1_digest sha2 sha2_hex sha2_binary sha2_digest')],
  [/bigquery/, nameSet('sha sha1 sha1_digest sha256 sha512 farm_fingerprint')],
  [/tsql|fabric/, nameSet('hashbytes checksum binary_checksum')],
  [/mysql|tidb|singlestore|doris|starrocks|spark|databricks|hive|dremio|drill/, nameSet('sha sha1 sha2 crc32')],
  [/spark|databricks|hive/, nameSet('hash xxhash64')],
  [
    /trino|presto|athena/,
    nameSet('sha1 sha256 sha512 crc32 xxhash64 murmur3 hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512'),
  ],
  [/clickhouse/, nameSet('sha1 sha224 sha256 sha512 crc32 half_md5 cityhash64 siphash64 siphash128 xxhash32 xxhash64')],
  [/oracle/, nameSet('standard_hash ora_hash')],
  [/teradata|exasol/, nameSet('hashrow hash_md5 hash_sha1 hash_sha256 hash_sha512')],
  [/generic/, nameSet('sha sha1 sha2 sha256 sha512 hashbytes farm_fingerprint xxhash64')],
];

/** PostgreSQL's pgcrypto may be installed in any schema, so its functions are also recognised by their arguments. */
const PGCRYPTO = /^(?:(?:public|extensions|pgcrypto)\.)?(?:digest|hmac|crypt)$/;
const PGCRYPTO_METHOD = /^(?:md5|sha\d+|gen_salt)$/i;

const COUNTS =
  nameSet(`count count_big count_if count_star approx_count_distinct approx_distinct approximate_count_distinct
  regr_count hll uniq uniq_exact uniq_if uniq_exact_if hash_agg checksum_agg entropy`);

const AGGREGATES = nameSet(`aggregate_function sum sum_if avg mean min max median mode first last any_value arbitrary
  stddev stddev_pop stddev_samp stdev stdevp variance var_pop var_samp skewness kurtosis corr covar_pop covar_samp
  group_concat string_agg list_agg array_agg array_concat_agg array_unique_agg collect_list collect_set group_array
  json_agg jsonb_agg json_array_agg json_object_agg jsonb_object_agg object_agg map_agg xmlagg json_group_array
  logical_and logical_or bool_and bool_or every booland_agg boolor_agg bool_xor_agg bitwise_and_agg bitwise_or_agg bitwise_xor_agg
  percentile percentile_cont percentile_disc percentile_approx approx_percentile approx_quantile approx_quantiles quantile
  approx_top_k approx_top_count max_by min_by arg_max arg_min`);

/** Functions and operators that return true or false. Operators are listed under the parser's names for them. */
const PREDICATES = nameSet(`eq neq lt lte gt gte null_safe_eq null_safe_neq equal_null between in is is_json member_of
  like ilike rlike glob similar_to match match_against ts_match overlaps adjacent extends_left extends_right search
  regexp_like regexp_i_like regexp_contains regexp_full_match contains contains_substr starts_with ends_with prefix suffix
  array_contains array_contains_all array_contained_by array_overlaps arrays_overlap array_has array_has_all array_has_any
  list_contains list_has list_has_all list_has_any has has_any has_all map_contains map_contains_key any_match all_match none_match
  forall exists json_contains json_contains_path json_exists json_valid json_overlaps jsonb_contains jsonb_exists jsonb_path_exists
  jsonb_path_match jsonb_contains_all_top_keys jsonb_contains_any_top_keys xpath_exists xmlexists
  is_nan is_inf is_finite is_empty is_numeric is_date is_not_null is_array is_object is_null_value empty not_empty`);

/** Functions that return only a value's length or type, a position in it, or its similarity to another. */
const MEASURES =
  nameSet(`length len char_length character_length octet_length bit_length byte_length data_length strlen lengthb
  length_utf8 length_grapheme array_length array_size cardinality size map_size list_count list_unique array_unique array_ndims
  array_dims array_lower array_upper json_array_length jsonb_array_length json_length json_depth pg_column_size
  position str_position strpos instr locate charindex patindex find_in_set field regexp_instr regexp_count array_position array_positions
  list_position list_indexof index_of levenshtein levenshtein_distance damerau_levenshtein edit_distance similarity word_similarity
  jaccard jaro_similarity jarowinkler_similarity strcmp typeof pg_typeof json_type json_typeof jsonb_typeof num_nulls num_nonnulls
  grouping grouping_id rank dense_rank percent_rank cume_dist ntile conditional_true_event conditional_change_event`);

/** Functions whose result is made from the first argument. The others only choose a part, as in `left(a, n)`. */
const FIRST_ONLY =
  nameSet(`nullif substring substr left right split split_part substring_index string_split string_to_array
  regexp_extract regexp_extract_all regexp_substr regexp_match regexp_matches regexp_split_to_array repeat
  max_by min_by arg_max arg_min nth_value array_slice list_slice array_remove array_except sum_if avg_if min_if max_if any_if`);
/** Functions whose second argument is only a search text, a length or an offset, as in `replace(a, b, c)`. */
const SECOND_CHOOSES = nameSet('replace regexp_replace translate array_replace lag lead lpad rpad');
const FIRST_CHOOSES = nameSet('if if_func iff iif nvl2 choose elt');

/** Names that are built in only in some engines. Elsewhere they are likely user-defined, and may do anything. */
const OF_SOME_ENGINES: [names: Set<string>, engines: RegExp][] = [
  [nameSet('prefix suffix array_unique list_unique entropy jaccard'), /duckdb|clickhouse/],
  [nameSet('has has_any has_all empty not_empty uniq'), /clickhouse/],
  [nameSet('size'), /spark|databricks|hive/],
  [nameSet('choose'), /tsql|fabric/],
];

const DATE_FUNCTION =
  /^(?:date|time|timestamp|datetime)(?:add|sub|diff|diffbig|trunc|part|name|bucket)$|^(?:lastday|timeslice|normalize|convert)$/;
const DATE_PART =
  /^(?:(?:year|quarter|month|week|day|hour|minute|(?:milli|micro|nano)?second)s?|iso(?:year|week)|dayof(?:week|year)|weekday|epoch|yy|yyyy|qq|mm|wk|dd|hh|mi|ss|ms|nfk?[cd]|(?:big|small)?int|integer|decimal|float|date|timestamp|varchar|text)$/i;

export function isOfOtherEngine(name: string, { name: engine }: Dialect): boolean {
  return OF_SOME_ENGINES.some(([names, engines]) => names.has(name) && !engines.test(engine));
}

export function isHash(name: string, { name: engine }: Dialect): boolean {
  return HASHES.some(([engines, names]) => names.has(name) && engines.test(engine));
}

/** `method` is the call's last argument: a string such as 'sha256', or the name of a function such as `gen_salt`. */
export function isPgcryptoHash(written: string, method: string, { name: engine }: Dialect): boolean {
  return PGCRYPTO.test(written) && PGCRYPTO_METHOD.test(method) && /postgresql|generic/.test(engine);
}

/** The mark that a function puts on its arguments. `kind` is the kind of the function's node. */
export function markOf(name: string, kind: string): number {
  if (COUNTS.has(name)) return COUNT;
  return AGGREGATES.has(name) || AGGREGATES.has(canonicalName(kind)) ? AGGREGATION : TRANSFORMATION;
}

export function isPredicate(name: string): boolean {
  return PREDICATES.has(name);
}

/** The mark of one argument: CONDITIONAL if it decides the result without being part of it. */
export function markOfArgument(name: string, index: number, total: number, mark: number, engine: string): number {
  const chooses =
    PREDICATES.has(name) ||
    MEASURES.has(name) ||
    (index > 0 && FIRST_ONLY.has(name)) ||
    (index === 1 && SECOND_CHOOSES.has(name)) ||
    (index === 0 && FIRST_CHOOSES.has(name)) ||
    // DECODE(subject, search, result, …, default). With two arguments it converts an encoding.
    (name === 'decode' && total > 2 && (index === 0 || (index % 2 === 1 && index < total - 1))) ||
    (name === 'multiif' && index % 2 === 0 && index < total - 1) ||
    // These two functions are predicates in some engines, and return a value in others.
    (name === 'isnull' && total === 1) ||
    (name === 'regexpmatches' && engine === 'duckdb');
  return chooses ? CONDITIONAL : mark;
}

/** The parser takes the `day` of `DATEADD(day, 1, d)` for a column in some dialects. */
export function isDatePart(name: string, argument: string): boolean {
  return DATE_FUNCTION.test(name) && DATE_PART.test(argument);
}
