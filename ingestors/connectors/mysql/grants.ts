// MySQL and MariaDB hide from information_schema what a user has no grant on, so that a lost grant looks like a drop.
// SHOW GRANTS tells the two apart. Unlike the privilege tables of information_schema, it covers active roles.
import { groupBy } from '../../../src/base/collections.js';
import { IDENTIFIER, unquoted } from './sql-text.js';

/** A grant of any of these on a table, or on more, shows all of its columns. */
const SHOW_COLUMNS = ['SELECT', 'INSERT', 'UPDATE', 'REFERENCES'];

const COLUMN_LIST = /\((?:`[^`]*`|[^)`])*\)/g;
const STATEMENT = new RegExp(
  String.raw`^(GRANT|REVOKE) ((?:[A-Z_, ]|${COLUMN_LIST.source})+?) ON (\*|${IDENTIFIER})\.(\*|${IDENTIFIER}) (?:TO|FROM) `,
);

interface Grant {
  revoked: boolean;
  reveals: boolean;
  /** Undefined stands for `*`, here and in `table`. */
  schema: string | undefined;
  table: string | undefined;
}

function grantsIn(line: string, revealing: readonly string[]): Grant[] {
  const [, verb, privileges = '', ...object] = STATEMENT.exec(line) ?? [];
  if (!verb) return [];
  const [schema, table] = object.map((name) => (name === '*' ? undefined : unquoted(name)));
  // What is granted on single columns keeps its brackets, and so matches nothing.
  const granted = privileges.replace(COLUMN_LIST, '()').split(',');
  const reveals = granted.some((name) => ['ALL PRIVILEGES', ...revealing].includes(name.trim()));
  return [{ revoked: verb === 'REVOKE', reveals, schema, table }];
}

/** In a grant on a whole schema, % and _ are wildcards. */
function patternOf(schema: string): RegExp {
  const source = schema.replace(/\\(.)|(.)/gsu, (_, escaped?: string, plain: string = ''): string => {
    if (plain === '%' || plain === '_') return plain === '%' ? '.*' : '.';
    return `\\u{${(escaped ?? plain).codePointAt(0)?.toString(16)}}`;
  });
  return new RegExp(`^${source}$`, 'su');
}

/** What a session is sure to see. In doubt, the answer is no. */
export class Grants {
  private readonly global: boolean;
  private readonly revoked: Set<string | undefined>;
  private readonly onSchemas: { matches(schema: string): boolean; reveals: boolean }[];
  private readonly onTables: Set<string>;

  /** MySQL's `partial_revokes` turns wildcards off. `privileges` are those of which any shows what is looked for. */
  constructor(
    lines: readonly string[],
    { wildcards, privileges = SHOW_COLUMNS }: { wildcards: boolean; privileges?: string[] },
  ) {
    const all = lines.flatMap((line) => grantsIn(line, privileges));
    const given = all.filter(({ revoked }) => !revoked);
    const revealing = given.filter(({ reveals }) => reveals);
    this.global = revealing.some(({ schema }) => schema === undefined);
    this.revoked = new Set(all.filter(({ revoked }) => revoked).map(({ schema }) => schema?.toLowerCase()));
    this.onTables = new Set(revealing.map(({ schema, table }) => JSON.stringify([schema, table])));
    const onSchemas = given.filter(({ schema, table }) => schema !== undefined && table === undefined);
    this.onSchemas = [...groupBy(onSchemas, ({ schema = '' }) => schema)].map(([name, grants]) => {
      const pattern = patternOf(name);
      return {
        matches: (schema) => (wildcards ? pattern.test(schema) : schema === name),
        reveals: grants.some(({ reveals }) => reveals),
      };
    });
  }

  get seesAll(): boolean {
    return this.global && this.revoked.size === 0;
  }

  seesSchema(schema: string): boolean {
    if (this.global && !this.revoked.has(schema.toLowerCase())) return true;
    // Of several patterns that match, the server may heed only one, so a weak one can hide a strong one.
    const matching = this.onSchemas.filter((grant) => grant.matches(schema));
    return matching.length > 0 && matching.every(({ reveals }) => reveals);
  }

  seesTable(schema: string, table: string): boolean {
    return this.onTables.has(JSON.stringify([schema, table])) || this.seesSchema(schema);
  }
}
