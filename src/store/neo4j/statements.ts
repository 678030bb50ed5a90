import { readFileSync } from 'node:fs';
import { getOrAdd } from '../../base/collections.js';
import { packagePath } from '../../base/package-root.js';

/** A file of cypher/. `Row` is what it returns; values reach it as parameters only. */
export interface Statement<Row = never> {
  name: string;
  text: string;
  /** Whether it has a clause that writes, and a RETURN outside its subqueries. */
  writes: boolean;
  returns: boolean;
  row?: Row;
}

/** Several names give one statement made of those files in turn, so that a list and its count can share a filter. */
export function statement<Row = never>(...names: string[]): Statement<Row> {
  const texts = names.map((name) => readFileSync(packagePath('cypher', `${name}.cypher`), 'utf8'));
  // Comments would be sent with every run.
  const text = texts.join('').replace(/^ *\/\/.*\n/gm, '');
  const writes = /\b(?:CREATE|MERGE|SET|REMOVE|DELETE)\b/.test(text);
  return { name: names.join(' + '), text, writes, returns: /^RETURN\b/m.test(text) };
}

const joined = new Map<string, Statement<unknown>>();

/** Joins writes between two statements. Each write has a scope of its own, and sees what those before it did. */
export function between<Row>(
  opening: Statement,
  writes: readonly Statement<unknown>[],
  closing: Statement<Row>,
): Statement<Row> {
  const name = [opening, ...writes, closing].map((part) => part.name).join(' + ');
  return getOrAdd(joined, name, () => {
    const text = [opening.text, ...writes.map((write) => `CALL () {\n${write.text}}\n`), closing.text].join('');
    return { name, text, writes: true, returns: closing.returns };
  }) as Statement<Row>;
}

// Cypher cannot take a relationship's direction, type or length as a parameter and still plan a walk well. So a statement is
// written once, for downstream and for any time, and these functions derive its other forms.
const variants = new Map<string, string>();

function variant<Row>(original: Statement<Row>, suffix: string, rewrite: (text: string) => string): Statement<Row> {
  const name = `${original.name} (${suffix})`;
  return { ...original, name, text: getOrAdd(variants, name, () => rewrite(original.text)) };
}

const LINEAGE_ARROW = /(<?)-(\[\w*:(?:FEEDS|FLOWS|SHAPES|MAY_FEED)[^\]]*\])-(>?)/g;

/** The statement with every lineage edge turned round. */
export function mirrored<Row>(original: Statement<Row>): Statement<Row> {
  return variant(original, 'mirrored', (text) =>
    text.replace(
      LINEAGE_ARROW,
      (_, left: string, edge: string, right: string) => `${right && '<'}-${edge}-${left && '>'}`,
    ),
  );
}

/** The statement without the types that ended edges are kept under, so that it touches no history. */
export function presentOnly<Row>(original: Statement<Row>): Statement<Row> {
  return variant(original, 'present', (text) =>
    text.replace(/\|(?:FED|FLOWED|SHAPED|WAS_READ_BY|RETAINED|MAY_HAVE_FED)\b/g, ''),
  );
}

/** The statement without the types that only possible tags travel over. */
export function withoutDoubts<Row>(original: Statement<Row>): Statement<Row> {
  return variant(original, 'certain', (text) => text.replace(/\|(?:MAY_FEED|MAY_HAVE_FED|HAS|AMONG)\b/g, ''));
}

/** The statement with its walks cut off after some steps. */
export function bounded<Row>(original: Statement<Row>, steps: number): Statement<Row> {
  return variant(original, `${steps} steps`, (text) => text.replaceAll('*0..]', `*0..${steps}]`));
}
