// Compares a PostgreSQL database with what the rules ask of it.
import type { ClientBase } from 'pg';
import { readWith } from '../../../../ingestors/connectors/postgres/catalog.js';
import { isDefined, unique } from '../../../base/collections.js';
import { InvalidInput } from '../../../base/errors.js';
import { once } from '../../../base/loader.js';
import { listed } from '../../../base/text.js';
import { entryIn } from '../../../model/policy/vocabulary.js';
import { noSteps, type Opening, type Plan } from '../plan.js';
import { withheldTags } from '../rules.js';
import type { TaggedTables } from '../tables.js';
import { Bookkeeping } from './bookkeeping.js';
import { Derivations } from './derivations.js';
import { Grants } from './grants.js';
import { type Definer, type Privileges, type Relation, readPrivileges } from './privileges.js';
import { type SpreadRules, TaggedColumns } from './tagged-columns.js';
import { type DefinerLeak, leakOf, Role } from './ways-in.js';

const NO_BOOKKEEPING =
  'Nothing is noted in the schema headwater, so --lift cannot give back what this takes, and the dbt hook does not know of it. Grant this user CREATE on the database, or the ownership of that schema.';

/** A column that a role may not read. */
export interface Barred extends Opening {
  relation: Relation;
  column: string;
}

export interface PostgresPlan extends Plan {
  database: string;
  warnings: string[];
  barred: Barred[];
  /** What the roles can read now, and what they could still read after the plan. */
  open: { before: Opening[]; after: Opening[] };
}

/** Stewards' blocks are looked up only for the columns that the database, and not the server, gives a tag. */
async function tagsIn(
  derivations: Derivations,
  relations: readonly Relation[],
  database: string,
  server: TaggedTables,
  maskedAs: SpreadRules['maskedAs'],
): Promise<TaggedColumns> {
  const materialized = new Set(relations.flatMap(({ fullName, isMaterialized }) => (isMaterialized ? fullName : [])));
  const all = derivations.all(materialized, server.rules.trustedFunctions ?? []);
  const spread = (isStopped: SpreadRules['isStopped']): TaggedColumns =>
    new TaggedColumns(derivations.columns, database, [...server.all.values()]).spread(all, { maskedAs, isStopped });
  const unstopped = spread(() => false);
  const isStopped = await server.stopsAmong(unstopped.derived);
  return isStopped ? spread(isStopped) : unstopped;
}

class Planner {
  private readonly roles: Role[];

  constructor(
    private readonly plan: PostgresPlan,
    private readonly privileges: Privileges,
    private readonly books: Bookkeeping,
    private readonly tagged: TaggedColumns,
    withheld: ReadonlyMap<string, string[]>,
  ) {
    this.roles = unique([...withheld.keys(), ...books.roles]).map(
      (name) => new Role(name, withheld.get(name) ?? [], privileges.memberships.get(name) ?? []),
    );
  }

  addRelations(): void {
    const { plan, books, roles } = this;
    for (const relation of this.privileges.relations) {
      const byRole = new Map(roles.map((role) => [role.name, this.barredTo(role, relation)]));
      for (const role of roles) {
        const barred = byRole.get(role.name) ?? [];
        const taken = new Grants(role.name, relation, books).addSteps(
          plan,
          barred.map(({ column }) => column),
        );
        plan.restrict.columns += taken.length;
        for (const one of barred) {
          const isBarredTo = (other: string): boolean =>
            byRole.get(other)?.some(({ column }) => column === one.column) ?? false;
          const ways = role.waysTo(relation, one.column, isBarredTo);
          plan.barred.push(one);
          if (ways.length > 0) this.report(one, `${role.name} can still read ${one.what}, through ${ways.join('; ')}.`);
          else if (taken.includes(one.column)) plan.open.before.push(one);
        }
      }
    }
  }

  addPowers(): void {
    for (const { name, powers } of this.roles) {
      const first = this.plan.barred.find(({ role }) => role === name);
      if (!first || powers.length === 0) continue;
      const opening = { role: name, origin: first.origin, what: 'every column' };
      this.report(opening, `${name} can still read every column, through ${powers.join('; ')}.`);
    }
  }

  addDefiner(definer: Definer, leak: () => DefinerLeak): void {
    const remedy = 'Revoke EXECUTE on it, from PUBLIC too, or list it under trustedFunctions.';
    for (const role of this.roles.filter((one) => one.gainsFrom(definer))) {
      const first = this.plan.barred.find((one) => one.role === role.name);
      if (!first) continue;
      const { tags, isOpaque } = leak();
      // Without USAGE on its schema the role can call it only through a view, whose columns are restricted.
      const found = role.mayName(definer.schema) ? tags.find(([tag]) => role.tags.includes(tag)) : undefined;
      if (!found && !isOpaque) continue;
      const does = found ? `gives out ${found[0]}` : 'cannot be followed';
      this.report(
        { role: role.name, origin: found?.[1] ?? first.origin, what: `what ${definer.signature} returns` },
        `${role.name} can call ${definer.signature}, which runs as ${definer.owner} and ${does}. ${remedy}`,
      );
    }
  }

  private barredTo({ name: role, tags }: Role, relation: Relation): Barred[] {
    return [...this.tagged.of(relation.fullName)].flatMap(([column, own]) => {
      const origin = tags.map((tag) => own.get(tag)).find(isDefined);
      const what = `${relation.schema}.${relation.name}.${column}`;
      return origin === undefined ? [] : [{ role, origin, what, relation, column }];
    });
  }

  private report(opening: Opening, problem: string): void {
    const { open, problems } = this.plan;
    open.before.push(opening);
    open.after.push(opening);
    problems.push(problem);
  }
}

function isTrusted({ signature }: Definer, trusted: readonly string[]): boolean {
  return trusted.some((name) => name === signature || signature.startsWith(`${name}(`));
}

export async function postgresPlan(client: ClientBase, server: TaggedTables): Promise<PostgresPlan> {
  const { rules, policy } = server;
  const withheld = withheldTags(rules);
  const privileges = await readPrivileges(client, [...withheld.keys()]);
  const unknown = [...withheld.keys()].filter((role) => !privileges.memberships.has(role));
  if (unknown.length > 0) throw new InvalidInput(`PostgreSQL has no role ${listed(unknown)}.`);
  const [catalog, books] = [await readWith(client, []), await Bookkeeping.read(client)];
  const [database, derivations] = [catalog.database as string, new Derivations(catalog, policy.maskingFunctions ?? [])];
  const maskedAs = (tag: string): string | undefined => entryIn(policy.tags, tag)?.maskedAs;
  const tagged = await tagsIn(derivations, privileges.relations, database, server, maskedAs);

  const plan: PostgresPlan = {
    database,
    restrict: noSteps(),
    lift: noSteps(),
    problems: catalog.unread.map((name) => `${name} is locked, so what it shows is not known. Try again.`),
    warnings: [],
    barred: [],
    open: { before: [], after: [] },
  };
  const live = [...server.all.values()].find(({ columns }) => [...columns.values()].some(({ removed }) => !removed));
  if (tagged.isEmpty && live) plan.problems.push(`This database has none of the tagged tables, such as ${live.name}.`);
  const planner = new Planner(plan, privileges, books, tagged, withheld);
  planner.addRelations();
  planner.addPowers();
  for (const definer of privileges.definers.filter((one) => !isTrusted(one, rules.trustedFunctions ?? []))) {
    planner.addDefiner(
      definer,
      once(() => leakOf(definer, derivations, tagged, { maskedAs })),
    );
  }
  if (plan.restrict.columns > 0 && !books.keepsAllowed) plan.warnings.push(NO_BOOKKEEPING);
  if (plan.restrict.lines.length > 0) plan.restrict.lines.unshift(...books.setUp);
  for (const steps of [plan.restrict, plan.lift]) {
    if (steps.lines.length > 0) steps.lines = ['BEGIN;', ...steps.lines, 'COMMIT;'];
  }
  return plan;
}
