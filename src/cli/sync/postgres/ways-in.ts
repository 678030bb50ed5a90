// The ways by which a role could read a restricted column even after a plan has run.
import { mentions, wordsIn } from '../../../../ingestors/sql/syntax/mentions.js';
import { unique } from '../../../base/collections.js';
import { type Derivations, IS_OPAQUE } from './derivations.js';
import { isRevocable } from './grants.js';
import { type Definer, type Grant, type Membership, PUBLIC, type Relation } from './privileges.js';
import type { SpreadRules, TaggedColumns } from './tagged-columns.js';

/** A restricted role, with all the roles that it can act as. */
export class Role {
  constructor(
    readonly name: string,
    /** The tags that it may not read. */
    readonly tags: readonly string[],
    private readonly memberships: readonly Membership[],
  ) {}

  /** The ways to all data. */
  get powers(): string[] {
    return this.memberships.flatMap(({ name, powers }) =>
      powers.map((power) => (name === this.name || name === power ? power : `SET ROLE ${name}, and ${power}`)),
    );
  }

  /** `isBarredTo` tells whether the plan takes the column from another role too. */
  waysTo(relation: Relation, column: string, isBarredTo: (role: string) => boolean): string[] {
    if (!this.mayName(relation.schema)) return [];
    const grants = [...relation.grants, ...(relation.columns.find(({ name }) => name === column)?.grants ?? [])];
    const lasting = grants.filter(
      (grant) => this.actsAs(grant.grantee) && !(isRevocable(relation, grant) && isBarredTo(grant.grantee)),
    );
    const owning = relation.owner === this.name ? 'owning it' : `its owner, ${this.wayVia(relation.owner)}`;
    return unique([
      ...(this.actsAs(relation.owner) ? [owning] : []),
      ...lasting.map((grant) => this.wayOf(grant, relation)),
    ]);
  }

  /** Whether a function would give the role more than its own privileges. */
  gainsFrom({ owner, executors }: Definer): boolean {
    return !this.actsAs(owner) && executors.some((executor) => this.actsAs(executor));
  }

  mayName(schema: string): boolean {
    return this.memberships.some(({ schemas }) => schemas.includes(schema));
  }

  private actsAs(role: string): boolean {
    return role === PUBLIC || this.memberships.some(({ name }) => name === role);
  }

  private wayVia(role: string): string {
    return this.memberships.find(({ name }) => name === role)?.isInherited === false ? `SET ROLE ${role}` : role;
  }

  private wayOf({ grantee, grantor, privilege, isGrantable }: Grant, { owner }: Relation): string {
    // A trigger's function is given whole rows.
    if (privilege === 'TRIGGER') return `the privilege TRIGGER of ${this.wayVia(grantee)}`;
    if (grantee !== this.name) return this.wayVia(grantee);
    if (grantor !== owner) return `a grant by ${grantor}`;
    return isGrantable ? 'a grant WITH GRANT OPTION' : `a grant that only ${owner} can revoke`;
  }
}

export interface DefinerLeak {
  /** The tags that it gives out, each with the table that it is from. */
  tags: [tag: string, origin: string][];
  /** It could not be followed, so it may give out any. */
  isOpaque: boolean;
}

/** What a caller may get out of a function that runs with its owner's privileges. */
export function leakOf(
  { fullName, query }: Definer,
  derivations: Derivations,
  tagged: TaggedColumns,
  rules: Pick<SpreadRules, 'maskedAs'>,
): DefinerLeak {
  const definitions = derivations.definitionsOf(fullName);
  const tables = derivations.tablesIn(definitions);
  if (query !== null) {
    const { edges, hasGaps } = derivations.follow(query, tables);
    return { tags: edges.flatMap((edge) => tagged.across(edge, rules)), isOpaque: hasGaps };
  }
  // With no result to follow, it may raise or store any column that it names.
  const text = definitions.join('\n');
  const [words, hasStar] = [wordsIn(text), /(?<!\()\*/.test(text)];
  const tags = tables.flatMap((table) =>
    [...tagged.of(table)].flatMap(([column, own]) => (hasStar || mentions(words, column) ? [...own] : [])),
  );
  return { tags, isOpaque: definitions.length === 0 || IS_OPAQUE.test(text) };
}
