import type { JobEvent } from '../../../../src/model/openlineage/events.js';
import type { Node } from '../artifacts.js';
import { isTable, type Project, tableName } from '../project.js';
import type { Hooks } from './render.js';
import type { Repaired } from './repair.js';

export interface HookJob {
  node: Node;
  name: string;
  /** Without SQL, the job's edges are blind. */
  sql?: { query: string; dialect?: string | undefined; headwater?: object };
  inputs: NonNullable<JobEvent['inputs']>;
  outputs: NonNullable<JobEvent['outputs']>;
  /** The job writes its outputs whenever the hooks run. */
  isCertain?: boolean;
  /** Only the server can tell which tables it writes. */
  writesUnlisted?: boolean;
}

export interface RepairedHooks extends Hooks {
  repaired: Record<'before' | 'after' | 'unlikely', Repaired>;
}

export function scriptOf(statements: readonly string[]): string {
  return statements.map((sql) => `${sql};\n`).join('');
}

/** The hooks' statements, without those that are unlikely to run. */
export function statementsIn({ repaired }: RepairedHooks): string[] {
  return [...repaired.before.statements, ...repaired.after.statements];
}

export function hookJobOf(node: Node, { job, inputs = [], outputs = [] }: JobEvent): HookJob {
  const { sql } = job.facets ?? {};
  return { node, name: job.name, sql: sql && 'query' in sql ? sql : undefined, inputs, outputs };
}

/** The node's own table, and the tables that its hooks refer to. */
export function tablesOfHooks(project: Project, { node, named }: Hooks): string[] {
  return project.tablesBehind([node, ...named].filter((one) => one !== node || isTable(one))).map(tableName);
}
