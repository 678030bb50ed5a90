// The built-in functions that read no table, each listed under the first engine that has it. A missing name causes a
// needless gap, but never a missed tag.

export const STANDARD = `all any array case cast coalesce convert cube current_catalog current_date
  current_role current_time current_timestamp exists greatest grouping grouping_id grouping_sets if
  iff ifnull iif isnull json_array json_array_agg json_exists json_query json_scalar json_serialize
  json_table json_value least localtime localtimestamp nullif nvl nvl2 rollup row safe_cast struct
  table treat trim try try_cast tuple user values xmlattributes xmlconcat xmlelement xmlforest
  xmlparse xmlpi xmlroot xmlserialize xmltable`;

export const POSTGRESQL = `abbrev abs acos acosd acosh age akeys any_value area armor array_agg
  array_append array_dims array_fill array_length array_lower array_ndims array_position
  array_positions array_prepend array_remove array_replace array_sample array_shuffle array_to_json
  array_to_string array_to_tsvector array_upper ascii asin asind asinh atan atan2 atan2d atand atanh
  avals avg bit bit_and bit_count bit_length bit_or bit_xor bool bool_and bool_or bound_box box
  broadcast btrim cardinality cash_words cbrt ceil ceiling center char char_length character_length
  chr cidr circle citext clock_timestamp col_description concat concat_ws convert_from convert_to corr
  cos cosd cosh cot cotd count covar_pop covar_samp crypt cume_dist current_database current_query
  current_schema current_schemas current_setting current_user currval date date_add date_bin date_part
  date_subtract date_trunc datemultirange daterange dearmor decode decrypt decrypt_iv degrees
  dense_rank diagonal diameter difference digest div dmetaphone encode encrypt encrypt_iv enum_first
  enum_last enum_range every exp extract factorial family first_value float4 float8 floor format
  format_type gcd gen_random_bytes gen_random_uuid gen_salt generate_series generate_subscripts
  get_bit get_byte get_current_ts_config getdatabaseencoding getpgusername hashtext hashtextextended
  height hmac host hostmask hstore hstore_to_json hstore_to_jsonb inet_client_addr inet_client_port
  inet_merge inet_same_family inet_server_addr inet_server_port initcap int2 int4 int4range int8
  int8range interval is_normalized isclosed isempty isfinite ishorizontal isopen isparallel isperp
  isvertical json_agg json_array_elements json_array_elements_text json_array_length json_build_array
  json_build_object json_each json_each_text json_extract_path json_extract_path_text json_object
  json_object_agg json_object_keys json_populate_record json_populate_recordset json_strip_nulls
  json_to_record json_to_recordset json_to_tsvector json_typeof jsonb_agg jsonb_array_elements
  jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_contains
  jsonb_each jsonb_each_text jsonb_exists jsonb_extract_path jsonb_extract_path_text jsonb_insert
  jsonb_object jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_exists_tz
  jsonb_path_match jsonb_path_match_tz jsonb_path_query jsonb_path_query_array
  jsonb_path_query_array_tz jsonb_path_query_first jsonb_path_query_first_tz jsonb_path_query_tz
  jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_set_lax
  jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_to_tsvector jsonb_typeof justify_days
  justify_hours justify_interval lag last_value lastval lcm lead left length levenshtein
  levenshtein_less_equal like like_escape line ln log log10 lower lower_inc lower_inf lpad lseg ltrim
  macaddr macaddr8 make_date make_interval make_time make_timestamp make_timestamptz masklen max md5
  metaphone min min_scale mod mode money multirange name netmask network nextval normalize now npoints
  nth_value ntile num_nonnulls num_nulls numeric nummultirange numnode numrange obj_description
  octet_length overlaps overlay parse_ident path pclose percent_rank percentile_cont percentile_disc
  pgp_pub_decrypt pgp_pub_encrypt pgp_sym_decrypt pgp_sym_encrypt phraseto_tsquery pi plainto_tsquery
  point polygon popen position pow power querytree quote_ident quote_literal quote_nullable radians
  radius random range_agg range_intersect_agg range_merge rank regexp_count regexp_instr regexp_like
  regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr
  regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat
  replace reverse right round row_number row_security_active row_to_json rpad rtrim scale session_user
  set_bit set_byte set_config set_masklen setseed setval setweight sha224 sha256 sha384 sha512
  shobj_description sign similar_escape similar_to_escape similarity sin sind sinh slope soundex
  split_part sqrt statement_timestamp stddev stddev_pop stddev_samp string_agg string_to_array
  string_to_table strip strpos substr substring sum tan tand tanh text time timeofday timestamp
  timestamptz timetz timezone to_ascii to_char to_date to_hex to_json to_jsonb to_number to_regclass
  to_regcollation to_regnamespace to_regoper to_regoperator to_regproc to_regprocedure to_regrole
  to_regtype to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim_array trim_scale
  trunc ts_debug ts_delete ts_filter ts_headline ts_lexize ts_parse ts_rank ts_rank_cd ts_token_type
  tsmultirange tsquery_phrase tsrange tstzmultirange tstzrange tsvector_to_array unaccent unistr
  unnest upper upper_inc upper_inf uuid_generate_v1 uuid_generate_v4 uuid_generate_v5 uuidv4 uuidv7
  var_pop var_samp varbit varchar variance version websearch_to_tsquery width width_bucket
  word_similarity xml xml_is_well_formed xml_is_well_formed_content xml_is_well_formed_document xmlagg
  xmlcomment xmlexists xmlvalidate xpath xpath_exists`;

export const DUCKDB = `add aggregate ago alias apply approx_count_distinct approx_quantile
  approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last arg_min arg_min_null
  arg_min_nulls_last array_aggr array_aggregate array_apply array_cat array_concat array_contains
  array_cosine_distance array_cosine_similarity array_cross_product array_distance array_distinct
  array_dot_product array_extract array_filter array_grade_up array_has array_has_all array_has_any
  array_indexof array_inner_product array_intersect array_negative_dot_product
  array_negative_inner_product array_pop_back array_pop_front array_push_back array_push_front
  array_reduce array_resize array_reverse array_reverse_sort array_select array_slice array_sort
  array_to_string_comma_default array_transform array_unique array_value array_where array_zip bar
  base64 bin bit_position bitstring bitstring_agg can_cast_implicitly cast_to_type century combine
  constant_or_null contains count_if count_star create_sort_key current_connection_id
  current_localtime current_localtimestamp current_query_id current_transaction_id damerau_levenshtein
  date_diff date_sub day dayname dayofmonth dayofweek dayofyear days_in_month decade divide editdist3
  element_at ends_with entropy enum_code enum_range_boundary epoch epoch_ms epoch_ns epoch_us
  equi_width_bins era error even favg fdiv fill filter finalize first flatten fmod format_bytes
  format_pg_type from_base64 from_binary from_hex from_json from_json_strict fsum gamma geomean
  geometric_mean get_block_size get_current_time get_current_timestamp get_type grade_up
  greatest_common_divisor group_concat hamming hash hex histogram histogram_exact hour ilike_escape
  in_search_path instr is_histogram_other_bin isinf isnan isodow isoyear jaccard jaro_similarity
  jaro_winkler_similarity json json_contains json_extract json_extract_string json_group_array
  json_group_object json_group_structure json_keys json_merge_patch json_pretty json_quote
  json_structure json_transform json_transform_strict json_type json_valid julian kahan_sum kurtosis
  kurtosis_pop last last_day lcase least_common_multiple left_grapheme len length_grapheme lgamma list
  list_aggr list_aggregate list_any_value list_append list_apply list_approx_count_distinct list_avg
  list_bit_and list_bit_or list_bit_xor list_bool_and list_bool_or list_cat list_concat list_contains
  list_cosine_distance list_cosine_similarity list_count list_distance list_distinct list_dot_product
  list_element list_entropy list_extract list_filter list_first list_grade_up list_has list_has_all
  list_has_any list_histogram list_indexof list_inner_product list_intersect list_kurtosis
  list_kurtosis_pop list_last list_mad list_max list_median list_min list_mode
  list_negative_dot_product list_negative_inner_product list_pack list_position list_prepend
  list_product list_reduce list_resize list_reverse list_reverse_sort list_select list_sem
  list_skewness list_slice list_sort list_stddev_pop list_stddev_samp list_string_agg list_sum
  list_transform list_unique list_value list_var_pop list_var_samp list_where list_zip listagg log2
  mad make_timestamp_ms make_timestamp_ns make_type map map_concat map_contains map_contains_entry
  map_contains_value map_entries map_extract map_extract_value map_from_entries map_keys map_to_pg_oid
  map_values max_by md5_number md5_number_lower md5_number_upper mean median microsecond millennium
  millisecond min_by minute mismatches month monthname multiply nanosecond nextafter nfc_normalize
  normalized_interval not_ilike_escape not_like_escape ord parse_dirname parse_dirpath
  parse_duckdb_log_message parse_filename parse_formatted_bytes parse_path prefix printf product
  quantile quantile_cont quantile_disc quarter range rank_dense reduce regexp_escape regexp_extract
  regexp_extract_all regexp_full_match remap_struct replace_type reservoir_quantile right_grapheme
  round_even roundbankers second sem sha1 signbit skewness sleep_ms split st_asbinary st_astext
  st_aswkb st_aswkt st_crs st_geomfromwkb st_intersects_extent st_setcrs starts_with stats str_split
  str_split_regex strftime string_split string_split_regex strip_accents strlen strptime struct_concat
  struct_contains struct_extract struct_extract_at struct_has struct_indexof struct_insert struct_keys
  struct_pack struct_position struct_update struct_values substring_grapheme subtract suffix
  sum_no_overflow sumkahan switch time_bucket timetz_byte_comparable timezone_hour timezone_minute
  to_base to_base64 to_binary to_centuries to_days to_decades to_hours to_microseconds to_millennia
  to_milliseconds to_minutes to_months to_quarters to_seconds to_weeks to_years today try_strptime
  typeof ucase unbin unhex unicode union_extract union_tag union_value unpivot_list url_decode
  url_encode uuid uuid_extract_timestamp uuid_extract_version variant_bytes_to_variant variant_extract
  variant_normalize variant_to_parquet_variant variant_typeof vector_type wavg week weekday weekofyear
  weighted_avg write_log xor year yearweek`;

export const SNOWFLAKE = `add_months approx_percentile approx_percentile_accumulate
  approx_percentile_combine approx_percentile_estimate array_compact array_construct
  array_construct_compact array_except array_flatten array_generate_range array_insert
  array_intersection array_max array_min array_remove_at array_size array_union_agg array_unique_agg
  arrays_overlap arrays_to_object arrays_zip as_array as_binary as_boolean as_char as_date as_decimal
  as_double as_integer as_number as_object as_real as_time as_timestamp_ltz as_timestamp_ntz
  as_timestamp_tz as_varchar base64_decode_binary base64_decode_string base64_encode bitand_agg
  bitmap_bit_position bitmap_bucket_number bitmap_construct_agg bitmap_count bitmap_or_agg bitnot
  bitor_agg bitshiftleft bitshiftright bitxor_agg booland_agg boolnot boolor_agg boolxor boolxor_agg
  charindex check_json check_xml collate collation compress conditional_change_event
  conditional_true_event convert_timezone current_account current_client current_region
  current_session current_timezone current_version current_warehouse date_from_parts dayofweekiso
  decompress_binary decompress_string decrypt_raw div0 div0null editdistance encrypt_raw equal_null
  generator get get_ignore_case get_path getdate greatest_ignore_nulls hash_agg haversine
  hex_decode_binary hex_decode_string hex_encode hll hll_accumulate hll_combine hll_estimate ilike
  insert is_array is_boolean is_char is_date is_decimal is_double is_integer is_null_value is_object
  is_role_in_session is_varchar least_ignore_nulls map_cat map_contains_key map_delete map_insert
  map_pick map_size md5_binary md5_hex md5_number_lower64 md5_number_upper64 minhash months_between
  next_day normal nullifzero object_agg object_construct object_construct_keep_null object_delete
  object_insert object_keys object_pick parse_ip parse_json parse_url parse_xml previous_day randstr
  ratio_to_report regexp_substr_all regr_valx regr_valy rlike rtrimmed_length search seq1 seq2 seq4
  seq8 sha1_binary sha1_hex sha2 sha2_binary sha2_hex skew space split_to_table square
  strip_null_value strtok strtok_split_to_table strtok_to_array sysdate systimestamp time_from_parts
  time_slice timeadd timediff timestamp_from_parts timestamp_ltz_from_parts timestamp_ntz_from_parts
  timestamp_tz_from_parts timestampadd timestampdiff to_array to_boolean to_decimal to_double
  to_geography to_geometry to_numeric to_object to_time to_timestamp_ltz to_timestamp_ntz
  to_timestamp_tz to_varchar to_variant to_xml truncate try_decrypt try_divide uniform uuid_string
  vector_cosine_similarity vector_inner_product vector_l2_distance weekiso xmlget yearofweek
  yearofweekiso zeroifnull zipf`;

export const MYSQL = `adddate addtime aes_decrypt aes_encrypt bin_to_uuid cast_to_char conv
  convert_tz crc32 curdate curtime database date_format elt export_set extractvalue field find_in_set
  found_rows from_days from_unixtime get_format inet6_aton inet6_ntoa inet_aton inet_ntoa is_uuid
  json_array_append json_array_insert json_contains_path json_depth json_insert json_length json_merge
  json_merge_preserve json_overlaps json_remove json_replace json_search json_set json_unquote
  last_insert_id locate make_set mid oct period_add period_diff quote rand row_count sec_to_time sha
  std str_to_date strcmp subdate substring_index subtime time_format time_to_sec uncompress
  unix_timestamp utc_date utc_time utc_timestamp uuid_short uuid_to_bin`;

export const SPARK = `array_join array_repeat array_union bigint binary boolean bround collect_list
  collect_set date_from_unix_date decimal double explode explode_outer float forall format_number
  format_string from_csv from_utc_timestamp get_json_object inline inline_outer input_file_name int
  json_tuple make_dt_interval make_ym_interval map_filter map_from_arrays map_zip_with mask
  monotonically_increasing_id named_struct nanvl negative percentile percentile_approx pmod posexplode
  posexplode_outer positive raise_error randn rint sentences sequence shiftleft shiftright shuffle
  size slice smallint sort_array stack str_to_map string timestamp_micros timestamp_millis
  timestamp_seconds tinyint to_csv to_unix_timestamp to_utc_timestamp transform transform_keys
  transform_values unbase64 unix_date unix_micros unix_millis unix_seconds variant_get window
  xpath_string xxhash64 zip_with`;

export const ORACLE_AND_BIGQUERY = `array_concat_agg byte_length connect_by_root datetime datetime_add
  datetime_diff datetime_sub datetime_trunc farm_fingerprint format_date format_datetime
  format_timestamp from_tz generate_array generate_date_array generate_timestamp_array generate_uuid
  hextoraw json_extract_array json_extract_scalar lengthb lnnvl logical_and logical_or numtodsinterval
  numtoyminterval offset ora_hash ordinal parse_date parse_datetime parse_time parse_timestamp
  rawtohex regexp_contains safe_add safe_divide safe_multiply safe_offset safe_ordinal safe_subtract
  standard_hash substrb sys_connect_by_path sys_context sys_guid time_sub time_trunc timestamp_sub
  timestamp_trunc to_clob to_json_string to_nchar`;
