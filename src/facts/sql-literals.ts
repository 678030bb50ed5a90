// Takes the values out of SQL and leaves its shape, so that lineage can still be read from it.
import { isObject } from './json.js';
import { mapObject } from './secrets.js';

type Span = [start: number, end: number];

const SQL_KEYS = /^(?:sql|query|(?:compiled|raw)_(?:sql|code)|transformationDescription)$/;
/** In these, double quotes make a string, and not a name. */
const QUOTING_DIALECTS = /bigquery|mysql|mariadb|spark|hive|databricks/i;
/** A shorter number is a position, a size or a year, and a longer one may be an account or a telephone. */
const OPENING = /--|\/\*|'''|"{3}|['"`]|\$(?:[a-z_]\w{0,63})?\$|(?<![\w$])\d{5,}(?![\w$])/gi;

function closing(sql: string, from: number, mark: string, escapes: boolean): number {
  for (let index = from; index < sql.length; index += 1) {
    if (escapes && sql[index] === '\\') index += 1;
    else if (!sql.startsWith(mark, index)) continue;
    else if (mark.length === 1 && mark !== '\n' && sql[index + 1] === mark) index += 1;
    else return index + mark.length;
  }
  return -1;
}

/** The literals, if a backslash does or does not escape. `isWhole` is false if the text then ends inside one. */
function literalsIn(sql: string, escapes: boolean, doubleQuotes: boolean): { spans: Span[]; isWhole: boolean } {
  const openings = new RegExp(OPENING);
  const spans: Span[] = [];
  for (let match = openings.exec(sql); match; match = openings.exec(sql)) {
    // Where quotes are doubled, three of them open a string that starts with one.
    const opening = !escapes && /^['"]{3}$/.test(match[0]) ? match[0].charAt(0) : match[0];
    const isLiteral = /^['$\d]/.test(opening) || (doubleQuotes && opening.startsWith('"'));
    const [mark, from] = [{ '--': '\n', '/*': '*/' }[opening] ?? opening, match.index + opening.length];
    const end = /^\d/.test(opening) ? from : closing(sql, from, mark, escapes && /^['"]/.test(mark));
    if (isLiteral) spans.push([match.index, end < 0 ? sql.length : end]);
    if (end < 0) return { spans, isWhole: opening === '--' };
    openings.lastIndex = end;
  }
  return { spans, isWhole: true };
}

/** Dialects differ on backslashes, so whatever is a literal under either sound reading goes. */
export function withoutLiterals(sql: string, dialect: string = ''): string {
  const readings = [false, true].map((escapes) => literalsIn(sql, escapes, QUOTING_DIALECTS.test(dialect)));
  const sound = readings.filter(({ isWhole }) => isWhole);
  const spans = (sound.length > 0 ? sound : readings).flatMap((reading) => reading.spans).sort(([a], [b]) => a - b);
  let [stripped, copied] = ['', 0];
  for (const [start, end] of spans) {
    if (start >= copied) stripped += sql.slice(copied, start) + (/\d/.test(sql.charAt(start)) ? '0' : "'?'");
    copied = Math.max(copied, end);
  }
  return stripped + sql.slice(copied);
}

/** A facet without the literals of its SQL, its transformations' expressions and its Spark plan. */
export function stripLiterals(value: unknown, under: string = '', dialect?: string): unknown {
  if (typeof value === 'string') return SQL_KEYS.test(under) ? withoutLiterals(value, dialect) : value;
  if (Array.isArray(value)) return value.map((item) => stripLiterals(item, under, dialect));
  if (!isObject(value)) return value;
  if (typeof value.class === 'string' && value.class.endsWith('.Literal')) return { ...value, value: '?' };
  const own = typeof value.dialect === 'string' ? value.dialect : dialect;
  return mapObject(value, (member, key) =>
    stripLiterals(member, under === 'transformations' && key === 'description' ? 'sql' : key, own),
  );
}
