// Database URLs. No message here repeats any of the URL's values, since a mistyped password could be in any of them.
import { InvalidInput } from '../../../src/base/errors.js';
import { TLS_PARAMETERS, type TlsSettings, tlsSettings } from './tls.js';

export type Engine = 'postgres' | 'mysql';

export interface Address {
  engine: Engine;
  host: string;
  port: number;
  /** For PostgreSQL, the folder that holds the socket. */
  socket?: string;
  user?: string;
  password?: string;
  database?: string;
  /** PostgreSQL's `options`. */
  options?: string;
  tls: TlsSettings;
  /** The names of the parameters that mean nothing to a scan. */
  ignored: string[];
}

const ENGINES = new Map<string, Engine>([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
]);
const PORTS: Record<Engine, string> = { postgres: '5432', mysql: '3306' };

/** What each engine's own client reads where the URL is silent. */
const VARIABLES: Record<Engine, Record<string, string>> = {
  postgres: {
    host: 'PGHOST',
    port: 'PGPORT',
    user: 'PGUSER',
    password: 'PGPASSWORD',
    dbname: 'PGDATABASE',
    sslmode: 'PGSSLMODE',
    sslrootcert: 'PGSSLROOTCERT',
    sslcert: 'PGSSLCERT',
    sslkey: 'PGSSLKEY',
  },
  mysql: { host: 'MYSQL_HOST', port: 'MYSQL_TCP_PORT', password: 'MYSQL_PWD' },
};

const PARAMETERS = new Set(['host', 'port', 'socket', 'user', 'password', 'dbname', 'options', ...TLS_PARAMETERS]);

// `new URL` refuses postgres://user@/shop, which leaves the host to a variable. JDBC and SQLAlchemy add to the scheme.
const DATABASE_URL =
  /^(?:jdbc:)?(?<scheme>\w+)(?:\+\w+)?:\/\/(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?<host>\[[\da-f:.]+\]|[^:/?@,#]*)(?::(?<port>\d+))?(?:\/(?<dbname>[^?@#]*))?(?:\?(?<query>[^@#]*))?$/i;

function malformed(): InvalidInput {
  return new InvalidInput(
    'Name the database as postgres://user@host:5432/database or mysql://user@host:3306/database.\n' +
      'In a password or a parameter, write % as %25, / as %2F, ? as %3F, # as %23 and @ as %40.',
  );
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw malformed();
  }
}

/** `ssl-mode`, `ssl_mode` and `sslMode` are all `sslmode`. */
function parametersOf(query: string): [name: string, value: string][] {
  return (query.match(/[^&]+/g) ?? []).map((pair) => {
    const [, name, value = ''] = /^([\w.-]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw malformed();
    return [name.toLowerCase().replace(/[-_]/g, ''), unescaped(value)];
  });
}

export function readAddress(url: string, environment: NodeJS.ProcessEnv = process.env): Address {
  const { scheme = '', query = '', ...parts } = DATABASE_URL.exec(url.trim())?.groups ?? {};
  const engine = ENGINES.get(scheme.toLowerCase());
  if (!engine) throw malformed();

  const parameters = parametersOf(query);
  const ignored = parameters.map(([name]) => name).filter((name) => !PARAMETERS.has(name));
  const misspelt = ignored.find((name) => /ssl|tls|cert/.test(name));
  if (misspelt) {
    throw new InvalidInput(`The URL's TLS setting ${misspelt} is unknown. Use ${TLS_PARAMETERS.join(', ')}.`);
  }
  const settings: Record<string, string | undefined> = Object.fromEntries(
    [
      ...Object.entries(VARIABLES[engine]).map(([name, variable]) => [name, environment[variable]]),
      ...Object.entries(parts).map(([name, value]) => [name, value && unescaped(value)]),
      ...parameters.map(([name, value]) => [name === 'ssl' ? 'sslmode' : name, value]),
    ].filter(([, value]) => value),
  );
  const { host = 'localhost', port = PORTS[engine], socket, user, password, dbname: database, options } = settings;
  if (!/^[1-9]\d*$/.test(port) || Number(port) > 65_535) throw new InvalidInput('The port must be from 1 to 65535.');
  const place = host.startsWith('/')
    ? { host: 'localhost', socket: host }
    : { host: host.replace(/^\[|\]$/g, ''), socket };
  return {
    engine,
    ...place,
    port: Number(port),
    user,
    password,
    database,
    options,
    tls: tlsSettings(settings),
    ignored,
  };
}

/** As the OpenLineage integrations write it. */
export function namespaceOf({ engine, host, port }: Address): string {
  return `${engine}://${host.includes(':') ? `[${host}]` : host}:${port}`.toLowerCase();
}
