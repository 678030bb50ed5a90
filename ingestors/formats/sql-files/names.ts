// The names that OpenLineage's integrations give to the tables of one warehouse.
import { getOrAdd, groupBy } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { SqlDefaults } from '../../../src/model/facts/sql.js';
import { DIALECT_NAMES, type Dialect, dialectNamed, fold } from '../../sql/syntax/dialects.js';
import { datasetAt, urlOf, urlOfDataset } from '../../sql/syntax/locations.js';
import type { Identifier } from '../../sql/syntax/tree.js';

export interface NameOptions {
  namespace: string;
  dialect?: string;
  database?: string;
  schema?: string;
}

const USUAL_SCHEMAS = new Map([
  ['cockroachdb', 'public'],
  ['duckdb', 'main'],
  ['fabric', 'dbo'],
  ['postgresql', 'public'],
  ['redshift', 'public'],
  ['snowflake', 'public'],
  ['tsql', 'dbo'],
]);
/** In these dialects, a table's name has no fixed number of parts. */
const FREE_FORM = new Set(['generic', 'sqlite', 'druid', 'drill', 'dremio']);

export function dialectFor({ namespace, dialect }: NameOptions): Dialect {
  const found = dialectNamed(dialect ?? namespace);
  if (found) return found;
  const cause =
    dialect === undefined ? `The namespace ${namespace} does not tell the dialect` : `There is no dialect "${dialect}"`;
  throw new InvalidInput(`${cause}. Give --dialect one of ${DIALECT_NAMES.join(', ')}.`);
}

/** An option is read as the SQL would be: in the engine's letter case, unless it has double quotes. */
export function defaultsFor({ database, schema }: NameOptions, dialect: Dialect): SqlDefaults {
  const stored = (text: string | undefined): string | undefined =>
    text && (/^"(.+)"$/.exec(text)?.[1] ?? fold({ name: text, quoted: false }, dialect.folds));
  if (!dialect.twoParts) {
    return { database: stored(database), schema: stored(schema ?? USUAL_SCHEMAS.get(dialect.name)) };
  }
  if (database && schema) {
    throw new InvalidInput(`A name in ${dialect.name} has two parts, so give --database or --schema, and not both.`);
  }
  return { database: stored(database ?? schema) };
}

/**
 * Converts a name used here to a dataset. A table goes by its name in the warehouse, and a file or folder by its URL.
 */
export function datasetNamed(namespace: string, name: string): Name {
  return datasetAt(name) ?? { namespace, name };
}

/** The reverse of `datasetNamed`. It returns undefined for a table of another warehouse. */
export function nameIn(namespace: string, dataset: Name): string | undefined {
  return dataset.namespace === namespace ? dataset.name : urlOfDataset(dataset);
}

/** Gives each table one spelling: the server's if it has the table, else the first in the files. */
export class Names {
  private readonly spellings: Map<string, string[]>;

  constructor(
    private readonly dialect: Dialect,
    known: readonly string[],
  ) {
    this.spellings = groupBy(known, (name) => this.keyOf(name));
  }

  /** The known spelling of a table, or undefined if neither the server nor a file has the table. */
  find(parts: readonly Identifier[]): string | undefined {
    const name = this.textOf(parts);
    const spellings = name === undefined ? undefined : this.spellings.get(this.keyOf(name));
    return spellings?.find((spelling) => spelling === name) ?? spellings?.[0];
  }

  isFull(parts: readonly Identifier[]): boolean {
    return this.textOf(parts) !== undefined;
  }

  all(): string[] {
    return [...this.spellings.values()].flat();
  }

  /** Records a table and returns its spelling, or undefined if the name lacks its database or schema. */
  add(parts: readonly Identifier[]): string | undefined {
    const name = this.textOf(parts);
    return urlOf(parts) ?? (name && (this.find(parts) ?? getOrAdd(this.spellings, this.keyOf(name), () => [name])[0]));
  }

  /** Forgets names such as `t.branch_x` once `t` is known to be a table, since they are Iceberg references. */
  forgetReferences(): void {
    for (const key of this.spellings.keys()) {
      const table = key.replace(/\.(?:branch|tag)_[^.]+$/, '');
      if (table !== key && this.spellings.has(table)) this.spellings.delete(key);
    }
  }

  private textOf(parts: readonly Identifier[]): string | undefined {
    const { name, twoParts, folds } = this.dialect;
    const least = FREE_FORM.has(name) ? 1 : twoParts ? 2 : 3;
    const isFull = parts.length >= least && parts.every((part) => part.name !== '' && !part.name.includes('/'));
    return isFull ? parts.map((part) => fold(part, folds)).join('.') : undefined;
  }

  /** Producers agree on the case only where the engine folds to lower case. */
  private keyOf(name: string): string {
    return this.dialect.folds === 'lower' ? name : name.toLowerCase();
  }
}
