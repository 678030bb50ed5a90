// Each line is a command of the AWS CLI. Grants add up in Lake Formation, so one that shows too much must be revoked.
import { difference, unique, uniqueBy } from '../../../base/collections.js';
import { noSteps, type Plan } from '../plan.js';
import { type SyncRules, withheldTags } from '../rules.js';
import type { TaggedTable } from '../tables.js';
import { EVERYBODY, type Permission } from './permissions.js';

/** Glue's `table/DATABASE/TABLE`, or Athena's and Hive's `[CATALOG.]DATABASE.TABLE`. */
const TABLE_NAME = /^table\/([^/]+)\/([^/]+)$|^(?:[^./]+\.)?([^./]+)\.([^./]+)$/;
/** Lake Formation lists a grant on all tables of a database under this name. */
const ALL_TABLES = 'ALL_TABLES';

interface Place {
  CatalogId?: string;
  DatabaseName: string;
  Name: string;
}

const principalOf = ({ Principal }: Permission): string => Principal.DataLakePrincipalIdentifier;

function command(name: string, input: object): string {
  return `aws lakeformation ${name} --cli-input-json '${JSON.stringify(input).replaceAll("'", '\\u0027')}'`;
}

function grantOf(principal: string, Resource: Permission['Resource'], permission: string = 'SELECT'): Permission {
  return { Principal: { DataLakePrincipalIdentifier: principal }, Resource, Permissions: [permission] };
}

function allBut(principal: string, place: Place, excluded: readonly string[]): Permission {
  const ColumnWildcard = excluded.length > 0 ? { ExcludedColumnNames: [...excluded] } : {};
  return grantOf(principal, { TableWithColumns: { ...place, ColumnWildcard } });
}

function isOn({ Resource: { Table, TableWithColumns } }: Permission, database: string, name: string): boolean {
  const { DatabaseName, Name = ALL_TABLES } = Table ?? TableWithColumns ?? {};
  return DatabaseName === database && Name === name;
}

function excludedBy({ Resource }: Permission): string[] {
  return Resource.TableWithColumns?.ColumnWildcard?.ExcludedColumnNames ?? [];
}

function shows(grant: Permission, column: string): boolean {
  return grant.Resource.TableWithColumns?.ColumnNames?.includes(column) ?? !excludedBy(grant).includes(column);
}

/** What is left of a grant without some columns. `ALL` includes rights that a principal with a column filter cannot have. */
function narrowed(grant: Permission, place: Place, barred: readonly string[]): Permission[] {
  const named = grant.Resource.TableWithColumns?.ColumnNames;
  if (!named) return [allBut(principalOf(grant), place, unique([...excludedBy(grant), ...barred]))];
  const ColumnNames = difference(named, barred);
  return ColumnNames.length > 0 ? [grantOf(principalOf(grant), { TableWithColumns: { ...place, ColumnNames } })] : [];
}

/** A grant that was not seen may not be there. Only the batch form of the command goes on without it. */
function commandsFor(old: readonly Permission[], fresh: readonly Permission[], isSeen: boolean): string[] {
  const revoke = (grant: Permission): string =>
    isSeen
      ? command('revoke-permissions', grant)
      : command('batch-revoke-permissions', { Entries: [{ Id: '1', ...grant }] });
  return [...old.map(revoke), ...fresh.map((grant) => command('grant-permissions', grant))];
}

/** The grants that reach a table and are not on it alone, so that a plan cannot narrow them. */
function otherWays(grants: readonly Permission[], { DatabaseName, Name }: Place): string[] {
  return grants.flatMap((grant) => {
    const { DataCellsFilter: filter, LFTagPolicy } = grant.Resource;
    if (isOn(grant, DatabaseName, ALL_TABLES)) return `a grant on all tables of ${DatabaseName}`;
    if (filter?.DatabaseName === DatabaseName && filter.TableName === Name) return `the data filter ${filter.Name}`;
    return LFTagPolicy?.ResourceType === 'TABLE' ? 'a grant by LF-tags' : [];
  });
}

class TablePlanner {
  /** The grants on the table alone. Undefined if they were not seen. */
  readonly grants: Permission[] | undefined;
  /** The grants that open it to everybody. */
  readonly open: Permission[];

  constructor(
    private readonly plan: Plan,
    private readonly place: Place,
    private readonly permissions: readonly Permission[] | undefined,
  ) {
    this.grants = permissions?.filter((grant) => isOn(grant, place.DatabaseName, place.Name));
    this.open = this.grants?.filter((grant) => principalOf(grant) === EVERYBODY) ?? [
      grantOf(EVERYBODY, { Table: place }, 'ALL'),
    ];
  }

  /** `freed` are the columns that have lost their tag. They stay withheld until they are lifted. */
  add(principal: string, barred: readonly string[], freed: readonly string[]): void {
    const { plan, place, grants, open } = this;
    const whole = [
      grantOf(principal, { Table: place }, 'ALL'),
      grantOf(principal, { Table: place }),
      allBut(principal, place, []),
    ];
    const own = grants?.filter((grant) => principalOf(grant) === principal) ?? whole;
    const tooWide = own.filter((grant) => barred.some((column) => shows(grant, column)));
    const allOthers = allBut(principal, place, [...barred, ...freed]);
    // A principal who read the table only as one of everybody keeps the other columns.
    const hadAll = barred.length > 0 && (!grants || (open.length > 0 && own.length === 0));
    const fresh = hadAll
      ? [allOthers]
      : uniqueBy(
          tooWide.flatMap((grant) => narrowed(grant, place, barred)),
          (grant) => JSON.stringify(grant),
        );
    plan.restrict.lines.push(...commandsFor(tooWide, fresh, grants !== undefined));
    if (tooWide.length + open.length > 0) plan.restrict.columns += barred.length;

    const then = grants ? [...difference(own, tooWide), ...fresh] : [allOthers];
    const holding = then.filter((grant) => excludedBy(grant).some((column) => freed.includes(column)));
    const widened = holding.map((grant) => allBut(principal, place, difference(excludedBy(grant), freed)));
    plan.lift.lines.push(...commandsFor(holding, widened, grants !== undefined));
    plan.lift.columns += freed.filter((column) => holding.some((grant) => !shows(grant, column))).length;

    const ways = otherWays(this.permissions?.filter((grant) => principalOf(grant) === principal) ?? [], place);
    if (barred.length > 0 && ways.length > 0) {
      plan.problems.push(
        `${principal} may still read ${place.DatabaseName}.${place.Name}, through ${unique(ways).join('; ')}.`,
      );
    }
  }
}

/** Without `permissions`, each principal is taken to have the whole table, or what the last plan left it. */
export function lakeFormationPlan(
  rules: SyncRules,
  tables: readonly TaggedTable[],
  permissions: readonly Permission[] | undefined,
): Plan {
  const plan: Plan = { restrict: noSteps(), lift: noSteps(), problems: [] };
  const CatalogId = /^arn:[\w-]+:glue:[\w-]+:(\d{12})/.exec(rules.namespace)?.[1];
  const withheld = [...withheldTags(rules)];
  for (const { name, columns } of tables.filter((table) => table.columns.size > 0)) {
    const [DatabaseName = '', Name] = TABLE_NAME.exec(name.toLowerCase())?.slice(1).filter(Boolean) ?? [];
    if (!Name) {
      plan.problems.push(`${name} is not the name of a table in a Glue database.`);
      continue;
    }
    const having = (kind: 'tags' | 'former', tags: readonly string[]): string[] =>
      [...columns.values()]
        .filter((column) => !column.removed && tags.some((tag) => column[kind].has(tag)))
        .map((column) => column.name.toLowerCase());
    const planner = new TablePlanner(plan, { CatalogId, DatabaseName, Name }, permissions);
    for (const [principal, tags] of withheld) {
      planner.add(principal, having('tags', tags), difference(having('former', tags), having('tags', tags)));
    }
    const isRestricted = withheld.some(([, tags]) => having('tags', tags).length > 0);
    if (isRestricted) plan.restrict.lines.push(...commandsFor(planner.open, [], permissions !== undefined));
    // Even a table that nobody was granted has its creator's grants.
    if (isRestricted && planner.grants?.length === 0) {
      plan.problems.push(
        `The list has no grant on ${DatabaseName}.${Name}. List the permissions as an administrator, in the table's region.`,
      );
    }
  }
  return plan;
}
