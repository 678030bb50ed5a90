import { readFileSync } from 'node:fs';
import { getOrAdd } from '../common/collections.js';
import { packagePath } from '../package-root.js';

/** A file of cypher/. `Row` is what it returns; values reach it as parameters only. */
export interface Statement<Row = never> {
  name: string;
  text: string;
  row?: Row;
}

/** Several names give one statement made of those files in turn, so that a list and its count can share a filter. */
export function statement<Row = never>(...names: string[]): Statement<Row> {
  const texts = names.map((name) => readFileSync(packagePath('cypher', `${name}.cypher`), 'utf8'));
  return { name: names.join(' + '), text: texts.join('') };
}

// Cypher cannot take a relationship's direction or type as a parameter and still plan a walk well. So a statement is
// written once, for downstream and for any time, and these two functions derive its other forms.
const variants = new Map<string, string>();

function variant<Row>(
  { name, text }: Statement<Row>,
  suffix: string,
  rewrite: (text: string) => string,
): Statement<Row> {
  const variantName = `${name} (${suffix})`;
  return { name: variantName, text: getOrAdd(variants, variantName, () => rewrite(text)) };
}

const LINEAGE_ARROW = /(<?)-(\[\w*:(?:FEEDS|FLOWS|SHAPES)[^\]]*\])-(>?)/g;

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
  return variant(original, 'present', (text) => text.replace(/\|(?:FED|FLOWED|SHAPED|WAS_READ_BY)\b/g, ''));
}
