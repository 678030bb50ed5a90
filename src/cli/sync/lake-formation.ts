// Each line is the input of one `aws lakeformation grant-permissions --cli-input-json`.
import { noSteps, type Plan } from './plan.js';
import { type SyncRules, withheldTags } from './rules.js';
import type { TaggedTable } from './tables.js';

/** Glue's `table/DATABASE/TABLE`, or Athena's and Hive's `[CATALOG.]DATABASE.TABLE`. */
const TABLE_NAME = /^table\/([^/]+)\/([^/]+)$|^(?:[^./]+\.)?([^./]+)\.([^./]+)$/;

export function lakeFormationPlan(rules: SyncRules, tables: readonly TaggedTable[]): Plan {
  const plan: Plan = { restrict: noSteps(), lift: noSteps(), liftReplaces: true, problems: [] };
  const lifting: string[] = [];
  const account = /^arn:[\w-]+:glue:[\w-]+:(\d{12})/.exec(rules.namespace)?.[1];
  const withheld = withheldTags(rules);
  for (const { name, columns } of tables.filter((table) => table.columns.size > 0)) {
    const [database, table] = TABLE_NAME.exec(name.toLowerCase())?.slice(1).filter(Boolean) ?? [];
    if (!table) plan.problems.push(`${name} is not the name of a table in a Glue database.`);
    for (const [principal, tags] of table ? withheld : []) {
      const having = (...kinds: ('tags' | 'former')[]): string[] =>
        [...columns.values()]
          .filter((column) => !column.removed && kinds.some((kind) => tags.some((tag) => column[kind].has(tag))))
          .map((column) => column.name.toLowerCase());
      const grant = (excluded: string[]): string => {
        const ColumnWildcard = excluded.length > 0 ? { ExcludedColumnNames: excluded } : {};
        const TableWithColumns = { CatalogId: account, DatabaseName: database, Name: table, ColumnWildcard };
        return JSON.stringify({
          Principal: { DataLakePrincipalIdentifier: principal },
          Resource: { TableWithColumns },
          Permissions: ['SELECT'],
        });
      };
      const [tagged, ever] = [having('tags'), having('tags', 'former')];
      if (tagged.length > 0) plan.restrict.lines.push(grant(ever));
      if (ever.length > 0) (ever.length > tagged.length ? lifting : plan.lift.lines).push(grant(tagged));
      plan.restrict.columns += tagged.length;
      plan.lift.columns += ever.length - tagged.length;
    }
  }
  plan.lift.lines = plan.lift.lines.concat(lifting);
  return plan;
}
