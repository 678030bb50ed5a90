// Column types as producers spell them. docs/reference/drift.md lists the same synonyms and widenings.
import { memoised } from '../../base/memo.js';

/** Stands for a column's type where none is known, since a schema without types would be taken for a partial one. */
export const UNKNOWN_TYPE = 'unknown';

const SYNONYMS: Record<string, string[]> = {
  tinyint: ['int1', 'byte'],
  smallint: ['int2', 'int16', 'short', 'smallserial'],
  integer: ['int', 'int4', 'int32', 'serial'],
  bigint: ['int8', 'int64', 'long', 'bigserial'],
  real: ['float', 'float4', 'float32'],
  double: ['double precision', 'float8', 'float64'],
  decimal: ['numeric', 'number', 'dec'],
  boolean: ['bool'],
  text: ['string', 'varchar', 'character varying'],
  char: ['character', 'bpchar'],
  binary: ['bytea', 'bytes', 'blob', 'varbinary'],
  timestamp: ['timestamp without time zone', 'timestamp_ntz', 'datetime'],
  timestamptz: ['timestamp with time zone', 'timestamp_tz'],
  time: ['time without time zone'],
  timetz: ['time with time zone'],
  struct: ['record'],
};

const STANDARD = new Map(Object.entries(SYNONYMS).flatMap(([type, others]) => others.map((other) => [other, type])));

/** The decimal digits that each integer type can need. */
const INTEGER_DIGITS = new Map(Object.entries({ tinyint: 3, smallint: 5, integer: 10, bigint: 19 }));

interface ParsedType {
  base: string;
  /** Length, or precision and scale. */
  sizes: number[];
}

function parse(spelling: string): ParsedType {
  const text = spelling
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?([(),<>:]) ?/g, '$1')
    .trim();
  const [, before = text, sizeList = '', after = ''] = /^([\w ]+)\((\d+(?:,\d+)?|max)\)([\w ]*)$/.exec(text) ?? [];
  const name = `${before} ${after}`.trim();
  const base = STANDARD.get(name) ?? name;
  // The number in MySQL's int(11) is a display width.
  const sizes =
    sizeList === '' || sizeList === 'max' || INTEGER_DIGITS.has(base) ? [] : sizeList.split(',').map(Number);
  return { base, sizes: base === 'decimal' && sizes.length === 1 ? [...sizes, 0] : sizes };
}

/** One spelling for all synonyms of a type. */
export const standardType = memoised((spelling) => {
  const { base, sizes } = parse(spelling);
  return sizes.length > 0 ? `${base}(${sizes.join()})` : base;
});

/** A missing type is unknown, and so differs from none. */
export function typesDiffer(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && a !== b && standardType(a) !== standardType(b);
}

function holdsDecimal(
  { base, sizes: [precision, scale = 0] }: ParsedType,
  wholeDigits: number,
  fractionDigits: number,
): boolean {
  return (
    base === 'decimal' && (precision === undefined || (precision - scale >= wholeDigits && scale >= fractionDigits))
  );
}

/** True if every value of the old type fits the new one. */
export function isWidening(before: string, after: string): boolean {
  const [from, to] = [parse(before), parse(after)];
  const digits = INTEGER_DIGITS.get(from.base);
  if (digits !== undefined) return digits < (INTEGER_DIGITS.get(to.base) ?? 0) || holdsDecimal(to, digits, 0);
  const [size = Number.POSITIVE_INFINITY, scale = 0] = from.sizes;
  const roomier = size <= (to.sizes[0] ?? Number.POSITIVE_INFINITY);
  switch (from.base) {
    case 'real':
      return to.base === 'double';
    case 'decimal':
      return holdsDecimal(to, size - scale, scale);
    case 'char':
      return (to.base === 'char' || to.base === 'text') && roomier;
    case 'text':
    case 'binary':
    case 'time':
    case 'timestamp':
    case 'timestamptz':
      return to.base === from.base && roomier;
    default:
      return false;
  }
}
