import { type ColumnSyntax, escaped } from './column-statements.js';

/** A data policy masks a column, or withholds it from all whom the policy does not name. */
export const BIGQUERY: ColumnSyntax = {
  alter: ({ name }, column) => `ALTER TABLE ${escaped(name, '`')} ALTER COLUMN ${escaped(column, '`')}`,
  mask: {
    set: (name) => `SET OPTIONS (data_policies = ["{'name':'${name}'}"])`,
    unset: 'SET OPTIONS (data_policies = [])',
  },
  masksViews: false,
};
