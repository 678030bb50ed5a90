// Column grants. A plan only ever takes privileges away, or gives back those that an earlier one took.
import { escapeIdentifier } from 'pg';
import { difference } from '../../../base/collections.js';
import type { Plan } from '../plan.js';
import { type Bookkeeping, WHOLE } from './bookkeeping.js';
import type { Grant, Relation } from './privileges.js';

/**
 * Whether a plan can take a grant away. Only its grantor can, and revoking one that may be passed on would either fail
 * or take from other roles.
 */
export function isRevocable({ owner, mayAlter }: Relation, { grantor, privilege, isGrantable }: Grant): boolean {
  return mayAlter && privilege === 'SELECT' && grantor === owner && !isGrantable;
}

/** The grants of one role on one table. */
export class Grants {
  private readonly table: string;

  constructor(
    private readonly role: string,
    private readonly relation: Relation,
    private readonly books: Bookkeeping,
  ) {
    this.table = [relation.schema, relation.name].map(escapeIdentifier).join('.');
  }

  /** Adds what leaves the role without the `barred` columns, and what frees the others. Returns the columns that it takes. */
  addSteps({ restrict, lift }: Plan, barred: readonly string[]): readonly string[] {
    const { role, relation, books, table } = this;
    const all = relation.columns.map(({ name }) => name);
    const free = difference(all, barred);
    const allowed = barred.length > 0 ? free : undefined;
    if (this.isAmong(relation.grants)) {
      restrict.lines.push(...books.allow(role, relation, allowed));
      if (barred.length === 0) return [];
      // PostgreSQL cannot take one column out of a grant on a table.
      restrict.lines.push(this.revoke(), ...this.grant(free), ...books.remember(role, table, [WHOLE]));
      return barred;
    }
    // A rebuild must not give back what only a lift may.
    const noted = books.allowedTo(role, relation);
    restrict.lines.push(...books.allow(role, relation, noted ? difference(noted, barred) : allowed));
    const granted = relation.columns.filter(({ grants }) => this.isAmong(grants)).map(({ name }) => name);
    const taken = barred.filter((name) => granted.includes(name));
    if (taken.length > 0) restrict.lines.push(this.revoke(taken), ...books.remember(role, table, taken));

    const withheld = relation.mayAlter ? books.withheldFrom(role, relation) : [];
    const wasWhole = withheld.includes(WHOLE);
    const due = difference(free, granted).filter((name) => wasWhole || withheld.includes(name));
    if (due.length === 0) return taken;
    if (wasWhole && !allowed) lift.lines.push(this.revoke(), ...this.grant(), books.forget(role, table, withheld));
    else lift.lines.push(...this.grant(due), books.forget(role, table, due));
    lift.lines.push(...books.allow(role, relation, allowed));
    lift.columns += due.length;
    return taken;
  }

  private isAmong(grants: readonly Grant[]): boolean {
    return grants.some((grant) => grant.grantee === this.role && isRevocable(this.relation, grant));
  }

  private grant(columns?: readonly string[]): string[] {
    return columns?.length === 0 ? [] : [`GRANT ${this.privilege(columns)} TO ${escapeIdentifier(this.role)};`];
  }

  private revoke(columns?: readonly string[]): string {
    return `REVOKE ${this.privilege(columns)} FROM ${escapeIdentifier(this.role)};`;
  }

  private privilege(columns?: readonly string[]): string {
    return `SELECT${columns ? ` (${columns.map(escapeIdentifier).join(', ')})` : ''} ON ${this.table}`;
  }
}
