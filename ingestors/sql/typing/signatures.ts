// What built-in functions and operators take and return, as PostgreSQL has it. Other engines accept more.
import { fits, widest } from './families.js';

/**
 * Each form is `parameters -> result`. A parameter that ends in `...` may be repeated or left out. The result `first`
 * is the type of the first operand, and `widest` the one that all operands convert to. Operators have the parser's names.
 */
const FORMS: Record<string, string[]> = {
  'and or not is_true is_false logical_or logical_and every': ['boolean... -> boolean'],
  'is_null exists': ['any... -> boolean'],
  'like ilike similar_to regexp_like regexp_i_like starts_with': ['text... -> boolean'],
  add: [
    'number number -> widest',
    'date integer -> date',
    'integer date -> date',
    'interval interval -> interval',
    'moment interval -> timestamp',
    'interval moment -> timestamp',
  ],
  sub: [
    'number number -> widest',
    'date date -> integer',
    'date integer -> date',
    'moment moment -> interval',
    'moment interval -> timestamp',
    'interval interval -> interval',
  ],
  mul: ['number number -> widest', 'interval number -> interval', 'number interval -> interval'],
  div: ['number number -> widest', 'interval number -> interval'],
  'mod mod_func': ['decimal decimal -> widest'],
  neg: ['number -> first', 'interval -> first'],
  abs: ['number -> first'],
  'round trunc': ['decimal integer -> decimal', 'bigint -> double', 'number -> first'],
  'floor ceil ceiling sign sqrt ln exp log': ['bigint... -> double', 'number... -> widest'],
  'power pow': ['bigint bigint -> double', 'number number -> widest'],
  sum: ['integer -> bigint', 'decimal -> decimal', 'double -> double', 'interval -> interval'],
  avg: ['decimal -> decimal', 'double -> double', 'interval -> interval'],
  'stddev stddev_pop stddev_samp variance var_pop var_samp': ['decimal -> decimal', 'double -> double'],
  'min max': ['number -> first', 'moment -> first', 'text -> first', 'interval -> first'],
  'count row_number rank dense_rank': ['any... -> bigint'],
  ntile: ['integer -> integer'],
  'percent_rank cume_dist random': ['any... -> double'],
  'first_value last_value any_value collation': ['any... -> first'],
  'lag lead nth_value': ['any -> first', 'any integer any... -> first'],
  '||': ['text any -> text', 'any text -> text'],
  concat: ['any... -> text'],
  'concat_ws format': ['text any... -> text'],
  'lower upper initcap trim ltrim rtrim btrim reverse md5 replace translate regexp_replace string_agg': [
    'text... -> text',
  ],
  'length char_length character_length octet_length strpos str_position ascii': ['text... -> integer'],
  'substring substr': ['text integer... -> text', 'text text... -> text'],
  'left right repeat': ['text integer -> text'],
  'lpad rpad': ['text integer text... -> text'],
  split_part: ['text text integer -> text'],
  to_char: ['number text -> text', 'moment text -> text', 'interval text -> text'],
  to_number: ['text text -> decimal'],
  to_date: ['text text -> date'],
  to_timestamp: ['text text -> timestamp', 'number -> timestamp'],
  'now current_timestamp localtimestamp clock_timestamp': ['integer... -> timestamp'],
  current_date: ['any... -> date'],
  date: ['moment -> date', 'text -> date'],
  make_date: ['integer integer integer -> date'],
  date_trunc: ['text moment text... -> timestamp', 'text interval -> interval'],
  extract: ['moment -> decimal', 'interval -> decimal'],
  date_part: ['text moment -> double', 'text interval -> double'],
  age: ['moment... -> interval'],
  at_time_zone: ['moment any -> timestamp'],
  interval: ['any... -> interval'],
};

/** These need operands that convert to one family. The first list returns a boolean, and the second that family. */
export const COMPARES = /^(?:eq|neq|lte?|gte?|nullsafen?eq|between|in)$/;
export const CHOOSES = /^(?:coalesce|nullif|greatest|least|ifnull|nvl)$/;

interface Form {
  parameters: string[];
  rest?: string;
  result: string;
}

function formOf(text: string): Form {
  const [result = '', , ...reversed] = text.split(' ').toReversed();
  const rest = reversed[0]?.endsWith('...') ? reversed.shift()?.slice(0, -3) : undefined;
  return { parameters: reversed.toReversed(), rest, result };
}

const BY_NAME = new Map(
  Object.entries(FORMS).flatMap(([names, forms]) =>
    names.split(' ').map((name) => [name.replaceAll('_', ''), forms.map(formOf)] as const),
  ),
);

function formsOf(name: string, operands: number): Form[] {
  return (BY_NAME.get(name) ?? []).filter(({ parameters: { length }, rest }) =>
    rest ? operands >= length : operands === length,
  );
}

/** `name` is in lower case and has no underscores. */
export function hasSignature(name: string, operands: number): boolean {
  return formsOf(name, operands).length > 0;
}

/** The family of a call's result, or undefined if no form takes these operands. */
export function resultOf(name: string, families: readonly string[]): string | undefined {
  const { result } =
    formsOf(name, families.length).find(({ parameters, rest = '' }) =>
      families.every((family, index) => fits(family, parameters[index] ?? rest)),
    ) ?? {};
  return result === 'first' ? families[0] : result === 'widest' ? widest(families) : result;
}

/** The family that a function returns whatever it is given, if there is one. */
export function fixedResultOf(name: string, operands: number): string | undefined {
  const [result, ...others] = new Set(formsOf(name, operands).map((form) => form.result));
  return others.length > 0 || result === 'first' || result === 'widest' ? undefined : result;
}
