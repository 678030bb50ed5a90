import { quoted } from '../../../ingestors/sql/syntax/dialects.js';
import { type ColumnSyntax, escaped } from './column-statements.js';
import type { TaggedTable } from './tables.js';

const KEYWORDS: Partial<Record<TaggedTable['kind'], string>> = {
  MATERIALIZED_VIEW: 'MATERIALIZED VIEW',
  STREAMING: 'STREAMING TABLE',
};

const path = (name: string): string =>
  name
    .split('.')
    .map((part) => quoted(part, 'databricks'))
    .join('.');

/** Unity Catalog. `ALTER TABLE` also tags the column of a view. */
export const DATABRICKS: ColumnSyntax = {
  alter: ({ name, kind }, column) =>
    `ALTER ${KEYWORDS[kind] ?? 'TABLE'} ${path(name)} ALTER COLUMN ${quoted(column, 'databricks')}`,
  tag: {
    set: (name, value) => `SET TAGS (${escaped(name, "'")} = ${escaped(value, "'")})`,
    unset: (name) => `UNSET TAGS (${escaped(name, "'")})`,
  },
  mask: { set: (name) => `SET MASK ${path(name)}`, unset: 'DROP MASK' },
  masksViews: false,
};
