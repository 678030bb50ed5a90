// What a scan works out without a database. test/interop/scan-*.test.ts has the real ones.
import { describe, expect, test } from '@jest/globals';
import { Scanner } from '../../../ingestors/connectors/database/scanner.js';
import { sourceAt } from '../../../ingestors/connectors/index.js';
import { Grants } from '../../../ingestors/connectors/mysql/grants.js';
import { tablesIn } from '../../../ingestors/connectors/mysql/sql-text.js';

const readAddress = (url, environment) => sourceAt(url, environment).address;

describe('a URL', () => {
  test.each([
    ['postgresql://ann@DB.example.com/shop', 'postgres://db.example.com:5432'],
    ['jdbc:postgresql://db:6432/shop?user=ann', 'postgres://db:6432'],
    ['postgresql+psycopg2://ann@[::1]/shop', 'postgres://[::1]:5432'],
    ['postgres://ann@/shop?host=/var/run/postgresql', 'postgres://localhost:5432'],
    ['mariadb://ann@db/shop', 'mysql://db:3306'],
  ])('%s has the namespace %s', (url, namespace) => {
    const { connector, address } = sourceAt(url, {});
    expect([connector.namespaceOf(address), address.user, address.database]).toEqual([namespace, 'ann', 'shop']);
  });

  test("outranks its own engine's variables, which fill its gaps", () => {
    const variables = { PGHOST: 'h', PGPASSWORD: 'pg', PGSSLMODE: 'require', MYSQL_PWD: 'my' };
    expect(readAddress('postgres://', variables)).toMatchObject({
      host: 'h',
      password: 'pg',
      tls: { mode: 'require' },
    });
    expect(readAddress('mysql://u@db', variables)).toMatchObject({ password: 'my', tls: { mode: 'prefer' } });
    expect(readAddress('postgres://u:a%2Fb@c#d@db?sslmode=disable&connect_timeout=3', variables)).toMatchObject({
      host: 'db',
      password: 'a/b@c#d',
      tls: { mode: 'disable' },
      ignored: ['connecttimeout'],
    });
  });

  test.each([
    ['postgres://u:12/secret@db/shop', 'write %'],
    ['postgres://u:12?secret=x@db/shop', 'write %'],
    ['postgres://u:secret%@db/shop', 'write %'],
    ['postgres://u:secret', 'Name the database'],
    ['oracle://u:secret@db', 'Name the database'],
    ['postgres://u:secret@db:70000', 'The port'],
    ['postgres://u:secret@db?sslmode=secret', 'sslmode must be'],
    ['mysql://u:secret@db?useSSL=true', 'usessl is unknown'],
  ])('%s is refused, and not repeated', (url, cause) => {
    expect(() => readAddress(url, {})).toThrow(cause);
    expect(() => readAddress(url, {})).not.toThrow('secret');
  });

  test('is no namespace while it holds a password', () => {
    const url = 'postgres://u:secret@db';
    expect(() => new Scanner(sourceAt(url, {}), { namespace: url })).toThrow('must not hold a password');
  });
});

describe("MySQL's grants", () => {
  const grantsOf = (lines, wildcards = true) => new Grants(lines, { wildcards });

  test.each([
    ['GRANT ALL PRIVILEGES ON *.* TO `u`@`%` WITH GRANT OPTION', true, true],
    ['GRANT USAGE ON *.* TO `u`@`%`', false, false],
    ['GRANT BACKUP_ADMIN,SHOW_ROUTINE ON *.* TO `u`@`%`', false, false],
    ['GRANT DELETE, SHOW VIEW ON `a_b`.* TO `u`@`%`', false, false],
    ['GRANT SHOW VIEW, INSERT ON `a\\_b`.* TO `u`@`%`', true, true],
    ['GRANT SELECT ON `a_`.* TO `u`@`%`', false, false],
    ['GRANT SELECT ON `A_B`.* TO `u`@`%`', false, false],
    ['GRANT SELECT (`x`), REFERENCES ON `a_b`.`t` TO `u`@`%`', false, true],
    ['GRANT INSERT (`x`, `SELECT`, `y) ON *.* TO `) ON `a_b`.`t` TO `u`@`%`', false, false],
    ['GRANT SELECT ON `a%`.`t` TO `u`@`%`', false, false],
    ['GRANT ALL PRIVILEGES ON PROCEDURE `a_b`.`t` TO `u`@`%`', false, false],
  ])('%s', (line, schema, table) => {
    const grants = grantsOf([line]);
    expect([grants.seesSchema('a_b'), grants.seesTable('a_b', 't')]).toEqual([schema, table]);
  });

  test('a partial revoke hides one schema, and turns wildcards off', () => {
    const lines = [
      'GRANT SELECT ON *.* TO `u`@`%`',
      'REVOKE SELECT ON `hr`.* FROM `u`@`%`',
      'GRANT SELECT ON `h%`.* TO `u`@`%`',
    ];
    const grants = grantsOf(lines, false);
    expect([grants.seesAll, grants.seesSchema('hr'), grants.seesSchema('shop')]).toEqual([false, false, true]);
  });
});

test.each([
  ['select 1 AS `from`', []],
  ["select extract(year from `x`.`b`) AS `y`,'it\\'s from `q`.`r`' AS `z` from `s`.`t` `x`", ['s.t']],
  [
    'select straight_join `x`.`a` from ((`s`.`t` `x` left join `s`.`u``v` on(f(1))) straight_join `r`.`w`)',
    ['s.t', 's.u`v', 'r.w'],
  ],
  [
    'with k as (select 1 from `s`.`t`)select `k`.`a` from `k` union select 1 from (select 1 from `s`.`u`) `d`',
    ['s.t', 's.u'],
  ],
  [
    'select (select 1 from `s`.`t`) from `s`.`u` `x` where trim(both 1 from `x`.`a`) in (select 1 from `s`.`v`)',
    ['s.t', 's.u', 's.v'],
  ],
])('the tables of %s', (definition, tables) => {
  expect(tablesIn(definition).map((parts) => parts.join('.'))).toEqual(tables);
});
