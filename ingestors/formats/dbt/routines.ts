// The functions and procedures that a project creates, as the statements that create them.
import type { SqlRoutine } from '../../../src/model/facts/sql.js';
import { statementsOf } from '../../sql/splitting/index.js';
import { fold } from '../../sql/syntax/dialects.js';
import { nameAfter } from '../../sql/syntax/statement-kinds.js';
import type { Node } from './artifacts.js';
import { CREATES_ROUTINE } from './hooks/repair.js';
import { compiledCodeOf, tableName } from './project.js';
import { rendered } from './sql.js';
import { relationOf } from './templates/relations.js';
import type { Renderer } from './templates/renderer.js';
import type { Warehouse } from './warehouse.js';

/** A function node as the statement that dbt runs. A body that is not SQL is left out, since it would not be read. */
function ofFunction(renderer: Renderer, node: Node, { dialect }: Warehouse): SqlRoutine[] {
  const isSql = (node.language ?? 'sql') === 'sql';
  const body = isSql ? (compiledCodeOf(node) ?? rendered(renderer, node)) : '';
  if (body === undefined) return [];
  const parameters = node.arguments.map(
    ({ name, data_type, default_value: value }) =>
      `${name} ${data_type ?? 'text'}${(value ?? null) === null ? '' : ' default null'}`,
  );
  const head = `create or replace function ${relationOf(node, renderer.shared.quote).text}(${parameters.join(', ')})`;
  const text =
    dialect.name === 'bigquery' && isSql ? `as (\n${body}\n)` : `language ${node.language ?? 'sql'} as $$\n${body}\n$$`;
  return [{ name: tableName(node), definition: `${head}\nreturns ${node.returns?.data_type ?? 'text'} ${text}` }];
}

function ofStatement(definition: string, { dialect, defaults }: Warehouse): SqlRoutine[] {
  const [statement] = /\b(?:function|procedure|macro)\b/i.test(definition) ? statementsOf(definition, dialect) : [];
  const parts = statement && nameAfter(statement, CREATES_ROUTINE)?.map((part) => fold(part, dialect.folds));
  if (!parts) return [];
  const missing = [defaults.database, defaults.schema].slice(0, Math.max(0, (dialect.twoParts ? 2 : 3) - parts.length));
  return [{ name: [...missing, ...parts].filter(Boolean).join('.'), definition }];
}

/** The project's function nodes, and the routines that the statements of its hooks create. */
export function routinesOf(renderer: Renderer, warehouse: Warehouse, statements: readonly string[]): SqlRoutine[] {
  return [
    ...renderer.shared.project.ofType('function').flatMap((node) => ofFunction(renderer, node, warehouse)),
    ...statements.flatMap((sql) => ofStatement(sql, warehouse)),
  ];
}
