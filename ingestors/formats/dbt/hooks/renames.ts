// Makes jobs for the columns that hooks rename. The catalog shows a table after its hooks have run, so the SQL parser
// would not find the old name, though the model's own edges lead to it.

import { statementsOf } from '../../../sql/splitting/index.js';
import { fold } from '../../../sql/syntax/dialects.js';
import { targetOf } from '../../../sql/syntax/statement-kinds.js';
import { nameFrom } from '../../../sql/syntax/words.js';
import { copyEvent } from '../../jobs/copies.js';
import type { Warehouse } from '../warehouse.js';
import { type HookJob, hookJobOf, type RepairedHooks, statementsIn } from './job.js';

const RENAMES_COLUMN = /^ALTER TABLE .* RENAME (?:COLUMN )?\S+ TO \S+ $/;

export function ofRenames(warehouse: Warehouse, hooks: RepairedHooks): HookJob[] {
  const { dialect, namespace, jobNamespace, names } = warehouse;
  const statements = statementsIn(hooks).flatMap((sql) => (/\brename\b/i.test(sql) ? statementsOf(sql, dialect) : []));
  return statements.flatMap((statement) => {
    if (!RENAMES_COLUMN.test(statement.outline)) return [];
    const [from = '', to = ''] = [3, 1].flatMap((back) =>
      nameFrom(statement.tokens, statement.tokens.length - back).map((part) => fold(part, dialect.folds)),
    );
    const target = (targetOf(statement) ?? []).map(({ name }) => `"${name}"`).join('.');
    return names.in(target).map((table) => {
      const name = { namespace: jobNamespace, name: `${table}:${hooks.path}.rename.${from}` };
      const event = copyEvent(name, namespace, dialect.name, { from: table, to: table, columns: [[from, to]] });
      const job = hookJobOf(hooks.node, event);
      const tables = [{ namespace, name: table, columns: [{ name: from }, { name: to }] }];
      return { ...job, sql: job.sql && { ...job.sql, headwater: { tables } } };
    });
  });
}
