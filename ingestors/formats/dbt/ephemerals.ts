// An ephemeral model is only a CTE in the SQL of others, so its tags have no table to be on. One that has tags gets
// a dataset beside the jobs, and each model that is made from it gets a job that reads that dataset in place of the CTE.
import type { SqlContext } from '../../../src/model/facts/sql.js';
import type { Node } from './artifacts.js';
import { tagsOf } from './labels.js';
import { compiledCodeOf, cteOf, isEphemeral, type Project } from './project.js';
import { wordsIn } from '../../sql/syntax/mentions.js';
import type { Warehouse } from './warehouse.js';

export interface Substitution {
  ephemeral: Node;
  sql: string;
  table: NonNullable<SqlContext['tables']>[number];
}

/** Gives, for a query, one substitution for each tagged ephemeral model in it. */
export async function ephemeralsOf(project: Project, warehouse: Warehouse): Promise<(sql: string) => Substitution[]> {
  const tagged = project.nodes.filter((node) => isEphemeral(node) && compiledCodeOf(node) && tagsOf(node).length > 0);
  const schemas = await warehouse.columnsOf(tagged.map((node) => compiledCodeOf(node) ?? ''));
  return (sql) => {
    const words = tagged.length > 0 ? wordsIn(sql) : undefined;
    return tagged.flatMap((ephemeral, at) => {
      const cte = cteOf(ephemeral);
      if (!words?.has(cte.toLowerCase())) return [];
      const table = { namespace: warehouse.jobNamespace, name: ephemeral.unique_id, columns: [], ...schemas[at] };
      // The CTE stays under another name, so that no parenthesis has to be matched.
      const definition = new RegExp(String.raw`\b${cte.replace(/\W/g, '.')} as \(`, 'g');
      const replaced = sql.replace(definition, () => `${cte} as (select * from ${table.name}), ${cte}_own as (`);
      return [{ ephemeral, sql: replaced, table }];
    });
  };
}
