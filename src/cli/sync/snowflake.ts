import type { ColumnSyntax } from './column-statements.js';
import type { TaggedTable } from './tables.js';

const KEYWORDS: Partial<Record<TaggedTable['kind'], string>> = {
  VIEW: 'VIEW',
  MATERIALIZED_VIEW: 'VIEW',
  DYNAMIC: 'DYNAMIC TABLE',
  ICEBERG: 'ICEBERG TABLE',
};

/** Snowflake keeps a plain name in capitals, however the SQL wrote it. Quotes also guard reserved words. */
function identifier(name: string, isAsStored: boolean): string {
  const [, quoted] = /^"(.+)"$/s.exec(name) ?? [];
  const folds = /^[a-z_][\w$]*$/i.test(name) && !(isAsStored && /[A-Z]/.test(name));
  return `"${quoted?.replace(/"+/g, '""') ?? (folds ? name.toUpperCase() : name).replaceAll('"', '""')}"`;
}

function literal(text: string): string {
  return `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
}

function path(name: string): string {
  return name
    .split('.')
    .map((part) => identifier(part, false))
    .join('.');
}

export const SNOWFLAKE: ColumnSyntax = {
  alter({ name, kind }, column) {
    // A producer that spells a table in capitals has read the names from Snowflake, so mixed case there is meant.
    const isAsStored = name === name.toUpperCase();
    return `ALTER ${KEYWORDS[kind] ?? 'TABLE'} ${path(name)} MODIFY COLUMN ${identifier(column, isAsStored)}`;
  },
  tag: {
    set: (name, value) => `SET TAG ${name.toUpperCase()} = ${literal(value)}`,
    unset: (name) => `UNSET TAG ${name.toUpperCase()}`,
  },
  // FORCE replaces another policy with no moment in which the column has none.
  mask: {
    set: (name) => `SET MASKING POLICY ${path(name)} FORCE`,
    unset: 'UNSET MASKING POLICY',
  },
  masksViews: true,
};
