// What a SQL text does to the rows that its tables had. Only the first words of each statement tell that, so it needs
// no parse, and is known as soon as the text is.

export interface TableWrite {
  /** The parts of the name, in lower case. */
  table: string[];
  /**
   * CLEARS leaves none of the rows, and ADDS leaves them unless another statement clears. PART leaves some, whatever a
   * producer's lifecycle facet makes of it. READS is no write, but may copy the rows back.
   */
  effect: 'CLEARS' | 'ADDS' | 'PART' | 'READS';
}

const COMMENT_OR_STRING = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|\$\$[\s\S]*?(?:\$\$|$)/g;
const PART = String.raw`(?:"[^"]{1,300}"|\x60[^\x60]{1,300}\x60|\[[^\]]{1,300}\]|[\p{L}\p{N}_$#-]{1,300})`;
const NAME = String.raw`${PART}(?:\.${PART}){0,4}(?![\p{L}\p{N}_$#.-])`;
const START = String.raw`(?:^ ?|; ?|\b(?:begin(?: transaction| tran)?|go) )`;
const SORTS = '(?:(?:transient|unlogged|external|secure|dynamic|iceberg|materialized) ){0,2}';
/** In a script that matches this, a statement may not have been run. */
const CONDITIONAL =
  /\bend if\b|\bif (?!exists\b(?! ?\()|not exists\b(?! ?\()|object_id\b|\()|\b(?:procedure|rollback)\b/i;

const patternOf = (before: string, after: string = ''): RegExp => new RegExp(`${before}(${NAME})${after}`, 'giu');

const PATTERNS: [TableWrite['effect'], RegExp][] = [
  [
    'CLEARS',
    patternOf(`${START}truncate (?:table )?(?:if exists )?(?:only )?(?!table )`, '(?! (?:with ?\\( ?)?partition)'),
  ],
  ['CLEARS', patternOf(`${START}delete from `, '(?= ?;| ?$| where (?:true|1 ?= ?1) ?(?:;|$)| insert | go )')],
  ['CLEARS', patternOf(`${START}drop (?:table|view) (?:if exists )?(?!if )`)],
  ['CLEARS', patternOf(`${START}(?:create (?:or (?:replace|alter) )?|replace )${SORTS}(?:table|view) (?!if not )`)],
  ['CLEARS', patternOf(`${START}refresh materialized view (?:concurrently )?`)],
  ['CLEARS', patternOf('\\binsert overwrite (?:table |into )?(?!table |into )', '(?! partition)')],
  ['PART', patternOf('\\binsert overwrite (?:table )?', ' partition')],
  ['PART', patternOf('\\binsert into (?:table )?', ' replace where')],
  ['PART', patternOf(`\\bcreate ${SORTS}table if not exists `)],
  ['PART', patternOf('\\b(?:merge (?:into )?|update (?:only )?)')],
  ['ADDS', patternOf('\\b(?:insert|(?<!or )replace|copy|upsert) (?:ignore )?(?:into )?(?:table )?')],
  ['READS', patternOf('\\b(?:(?<!delete )from|join|using|clone) ')],
];

function partsOf(name: string): string[] {
  return name
    .replace(/["`[\]]/g, '')
    .toLowerCase()
    .split('.');
}

export function writesIn(sql: string): TableWrite[] {
  const text = sql.replace(COMMENT_OR_STRING, ' ').replace(/\s+/g, ' ');
  const isCertain = !CONDITIONAL.test(text);
  return PATTERNS.filter(([effect]) => isCertain || effect !== 'CLEARS').flatMap(([effect, pattern]) => {
    const names = new Set([...text.matchAll(pattern)].map(([, name = '']) => name));
    return [...names].map((name) => ({ table: partsOf(name), effect }));
  });
}

/** The effects on a dataset, which SQL may name with fewer or more of its parts. */
export function effectsOn(writes: readonly TableWrite[], dataset: string): Set<TableWrite['effect']> {
  const parts = partsOf(dataset.replaceAll('/', '.'));
  const means = ({ table }: TableWrite): boolean =>
    table.slice(-parts.length).every((part, index, { length }) => part === parts[parts.length - length + index]);
  return new Set(writes.filter(means).map(({ effect }) => effect));
}
