// What functions do to their arguments. Names are in lower case, without underscores.
import { AGGREGATION, COUNT, HASH, TRANSFORMATION } from './flow.js';

function namesIn(text: string): Set<string> {
  return new Set(text.replaceAll('_', '').split(/\s+/));
}

const HASHES = namesIn(`md5 md5_hex md5_binary md5_digest md5_number md5_number_lower64 md5_number_upper64
  sha sha1 sha1_hex sha1_binary sha1_digest sha2 sha2_hex sha2_binary sha2_digest sha224 sha256 sha384 sha512
  hash hashbytes hashtext hashtextextended hashrow standard_hash ora_hash digest hmac crypt crc32 checksum binary_checksum
  hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512 farm_fingerprint fnv_hash func_sha1 xxhash32 xxhash64 murmur3 murmur3_32_hash
  cityhash64 siphash64 siphash128`);

const COUNTS = namesIn(`count count_big count_if approx_count_distinct approx_distinct approximate_count_distinct
  regr_count hll uniq uniq_exact hash_agg checksum_agg`);

const AGGREGATES = namesIn(`aggregate_function sum sum_if avg mean min max median mode first last any_value arbitrary
  stddev stddev_pop stddev_samp stdev stdevp variance var_pop var_samp skewness kurtosis corr covar_pop covar_samp
  group_concat string_agg list_agg array_agg array_concat_agg array_unique_agg collect_list collect_set group_array
  json_agg jsonb_agg json_array_agg json_object_agg jsonb_object_agg object_agg map_agg xmlagg
  logical_and logical_or bool_and bool_or every booland_agg boolor_agg bool_xor_agg bitwise_and_agg bitwise_or_agg bitwise_xor_agg
  percentile percentile_cont percentile_disc percentile_approx approx_percentile approx_quantile approx_quantiles quantile
  approx_top_k approx_top_count max_by min_by arg_max arg_min`);

/** Those whose second argument only chooses. */
const CHOOSERS = namesIn('nullif max_by min_by arg_max arg_min');

const DATE_FUNCTION =
  /^(?:date|time|timestamp|datetime)(?:add|sub|diff|diffbig|trunc|part|name|bucket)$|^(?:lastday|timeslice)$/;
const DATE_PART =
  /^(?:(?:year|quarter|month|week|day|hour|minute|(?:milli|micro|nano)?second)s?|iso(?:year|week)|dayof(?:week|year)|weekday|epoch|yy|yyyy|qq|mm|wk|dd|hh|mi|ss|ms)$/i;

export function plainName(name: string): string {
  return (name.split('.').at(-1) ?? '').replaceAll('_', '').toLowerCase();
}

/** `kind` is that of the function's node. */
export function markOf(name: string, kind: string): number {
  if (HASHES.has(name)) return HASH;
  if (COUNTS.has(name)) return COUNT;
  return AGGREGATES.has(name) || AGGREGATES.has(plainName(kind)) ? AGGREGATION : TRANSFORMATION;
}

/** Whether an argument decides the result without being part of it. */
export function isCondition(name: string, index: number, total: number): boolean {
  if (CHOOSERS.has(name)) return index === 1;
  if (name === 'if' || name === 'iff' || name === 'iif' || name === 'nvl2') return index === 0;
  // DECODE(subject, search, result, …, default). With two arguments it converts an encoding.
  return name === 'decode' && total > 2 && (index === 0 || (index % 2 === 1 && index < total - 1));
}

/** The parser takes the `day` of `DATEADD(day, 1, d)` for a column in some dialects. */
export function isDatePart(name: string, argument: string): boolean {
  return DATE_FUNCTION.test(name) && DATE_PART.test(argument);
}
