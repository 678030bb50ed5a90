// Column grants. A plan only ever takes privileges away, or gives back those that an earlier one took.
import { type ClientBase, escapeIdentifier, escapeLiteral } from 'pg';
import { groupBy } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { listed } from '../../base/text.js';
import { noSteps, type Plan } from './plan.js';
import { type ColumnAccess, CREATE_WITHHELD, readAccess, type TableAccess, unknownRoles } from './postgres-catalog.js';
import { type SyncRules, withheldTags } from './rules.js';
import type { TaggedTable } from './tables.js';

const WHOLE = '';

/** The statements about one role on one table. */
class Grants {
  private readonly table: string;
  private readonly role: string;

  constructor(private readonly access: TableAccess) {
    this.table = [access.schema, access.name].map(escapeIdentifier).join('.');
    this.role = escapeIdentifier(access.role);
  }

  grant(columns?: readonly ColumnAccess[]): string[] {
    return columns?.length === 0 ? [] : [`GRANT ${this.privilege(columns)} ON ${this.table} TO ${this.role};`];
  }

  revoke(columns?: readonly ColumnAccess[]): string {
    return `REVOKE ${this.privilege(columns)} ON ${this.table} FROM ${this.role};`;
  }

  remember(names: readonly string[]): string {
    return `INSERT INTO headwater.withheld VALUES ${this.rows(names)} ON CONFLICT DO NOTHING;`;
  }

  forget(names: readonly string[]): string {
    return `DELETE FROM headwater.withheld WHERE (relation, role, name) IN (${this.rows(names)});`;
  }

  private privilege(columns?: readonly ColumnAccess[]): string {
    return columns ? `SELECT (${columns.map(({ name }) => escapeIdentifier(name)).join(', ')})` : 'SELECT';
  }

  private rows(names: readonly string[]): string {
    return names
      .map(
        (name) =>
          `(${escapeLiteral(this.table)}::regclass, ${escapeLiteral(this.access.role)}, ${escapeLiteral(name)})`,
      )
      .join(', ');
  }
}

function addSteps({ restrict, lift }: Plan, access: TableAccess, barred: readonly ColumnAccess[]): void {
  const grants = new Grants(access);
  const free = access.columns.filter((column) => !barred.includes(column));
  const namesOf = (columns: readonly ColumnAccess[]): string[] => columns.map(({ name }) => name);
  if (access.granted) {
    if (barred.length === 0) return;
    // PostgreSQL cannot take one column out of a grant on a table.
    restrict.lines.push(grants.revoke(), ...grants.grant(free), grants.remember([WHOLE]));
    restrict.columns += barred.length;
    return;
  }
  const taken = barred.filter(({ granted }) => granted);
  if (taken.length > 0) restrict.lines.push(grants.revoke(taken), grants.remember(namesOf(taken)));
  restrict.columns += taken.length;

  const wasWhole = access.withheld.includes(WHOLE);
  const due = free.filter(({ name, granted }) => !granted && (wasWhole || access.withheld.includes(name)));
  if (due.length === 0) return;
  if (wasWhole && barred.length === 0) {
    lift.lines.push(grants.revoke(), ...grants.grant(), grants.forget(access.withheld));
  } else lift.lines.push(...grants.grant(due), grants.forget(namesOf(due)));
  lift.columns += due.length;
}

export async function postgresPlan(
  database: ClientBase,
  rules: SyncRules,
  tables: readonly TaggedTable[],
): Promise<Plan> {
  const withheld = withheldTags(rules);
  const roles = [...withheld.keys()];
  const unknown = await unknownRoles(database, roles);
  if (unknown.length > 0) throw new InvalidInput(`PostgreSQL has no role ${listed(unknown)}.`);
  const byName = groupBy(tables, ({ name }) => name.toLowerCase());
  const isBarred = (role: string, { database: db, schema, name }: TableAccess, column: string): boolean => {
    const tags = withheld.get(role) ?? [];
    const own = [`${db}.${schema}.${name}`, `${schema}.${name}`].flatMap(
      (full) => byName.get(full.toLowerCase()) ?? [],
    );
    const isMeant = (path: string): boolean => `${path}.`.toLowerCase().startsWith(`${column}.`.toLowerCase());
    return own.some(
      ({ whole, throughout, columns }) =>
        tags.some((tag) => whole.includes(tag)) ||
        tags.some((tag) => throughout?.tags.includes(tag) && !throughout.known.has(column.toLowerCase())) ||
        [...columns.values()].some((one) => tags.some((tag) => one.tags.has(tag)) && [...one.paths].some(isMeant)),
    );
  };

  const plan: Plan = { restrict: noSteps(), lift: noSteps(), problems: [] };
  const accesses = await readAccess(database, roles, [...byName.keys()]);
  if (accesses.length === 0 && tables.some(({ columns }) => [...columns.values()].some(({ removed }) => !removed))) {
    plan.problems.push(`This database has none of the tagged tables, such as ${tables[0]?.name}.`);
  }
  for (const access of accesses) {
    const barred = access.columns.filter(({ name }) => isBarred(access.role, access, name));
    addSteps(plan, access, barred);
    for (const { name, through } of barred) {
      const others = through.filter((role) => !isBarred(role, access, name));
      if (others.length > 0) {
        plan.problems.push(
          `${access.role} can still read ${access.schema}.${access.name}.${name}, through ${listed(others)}.`,
        );
      }
    }
  }
  if (plan.restrict.lines.length > 0) plan.restrict.lines.unshift(...CREATE_WITHHELD);
  for (const steps of [plan.restrict, plan.lift]) {
    if (steps.lines.length > 0) steps.lines = ['BEGIN;', ...steps.lines, 'COMMIT;'];
  }
  return plan;
}
