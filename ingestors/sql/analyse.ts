// Works out the lineage of an SQL script. This loads WebAssembly, so the server calls it only through parser.ts.
import type { ParserInput, SqlAnswer } from '../../src/model/facts/sql.js';
import { isTooComplex } from './analysis/analysis.js';
import { Catalog } from './analysis/catalog.js';
import { noAnswer } from './limits.js';
import { Script } from './script.js';
import { statementsOf } from './splitting/index.js';
import { type Dialect, dialectNamed, GENERIC } from './syntax/dialects.js';

function dialectOf({ dialect, tables }: ParserInput): Dialect {
  const namespaces = tables.filter(({ written }) => written).map(({ namespace }) => namespace);
  return [dialect ?? '', ...namespaces.sort()].map(dialectNamed).find((found) => found) ?? GENERIC;
}

export function analyse(question: ParserInput): SqlAnswer {
  const dialect = dialectOf(question);
  try {
    const catalog = new Catalog(question.tables, dialect, question.defaults);
    return new Script(statementsOf(question.sql, dialect), dialect, catalog, question).answer();
  } catch (error) {
    if (!isTooComplex(error)) throw error;
    return noAnswer('UNSUPPORTED', 'The SQL is too complex to follow.');
  }
}
