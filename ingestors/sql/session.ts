// Statements that change what later names mean.
import type { Analysis } from './analysis.js';
import { nameAfter } from './outline.js';
import type { Statement } from './statements.js';
import { identifier } from './tree.js';

export function followSession(statement: Statement, analysis: Analysis): void {
  const { catalog, dialect } = analysis;
  const { outline, tokens } = statement;
  const used = nameAfter(statement, /^USE (?!ROLE |WAREHOUSE |SECONDARY )(?:(?:DATABASE|CATALOG|SCHEMA) )?/);
  if (used?.length === 2) catalog.defaults = { database: used[0], schema: used[1] };
  else if (used?.length === 1) {
    const schemaByDefault =
      /^(?:databricks|trino|presto|athena|duckdb)$/.test(dialect.name) && !outline.startsWith('USE CATALOG ');
    const isSchema = !dialect.twoParts && (outline.startsWith('USE SCHEMA ') || schemaByDefault);
    if (isSchema) catalog.defaults = { ...catalog.defaults, schema: used[0] };
    else if (!(dialect.twoParts && outline.startsWith('USE CATALOG '))) {
      // SQL Server keeps the user's default schema, and Snowflake moves to PUBLIC.
      const schema =
        dialect.name === 'snowflake'
          ? identifier('PUBLIC')
          : dialect.name === 'tsql'
            ? catalog.defaults.schema
            : undefined;
      catalog.defaults = { database: used[0], schema };
    }
  }

  const path = /^SET (?:LOCAL |SESSION )?SEARCH_PATH (?:TO|=) /.exec(outline)?.[0];
  if (path) {
    const [first, ...others] = tokens.slice(path.split(' ').length - 1);
    // With several schemas on the path, only the engine knows which one has a table.
    const certain = first && others.length === 0 && /^[^,$]+$/.test(first.text) && !outline.endsWith(' DEFAULT ');
    catalog.defaults = {
      ...catalog.defaults,
      schema: certain ? identifier(first.text, first.type === 'QUOTED_IDENTIFIER') : undefined,
    };
  }

  if (outline.startsWith('DECLARE ')) {
    for (let at = 1; at === 1 || tokens[at - 1]?.type === 'COMMA'; at += 2) {
      analysis.variables.add(tokens[at]?.text.toLowerCase() ?? '');
    }
  }
}
