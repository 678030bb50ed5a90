// The address of a database that is reached at a host and a port.
import { InvalidInput } from '../../../src/base/errors.js';
import type { Address } from './connector.js';
import { TLS_PARAMETERS, type TlsSettings, tlsSettings } from './tls.js';
import type { DatabaseUrl } from './url.js';

export interface HostAddress extends Address {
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
}

const PARAMETERS = new Set(['host', 'port', 'socket', 'user', 'password', 'dbname', 'options', ...TLS_PARAMETERS]);

/** `variables` names, for each setting, the variable that the database's own client reads where the URL is silent. */
export function hostAddress(
  { parts, parameters }: DatabaseUrl,
  environment: NodeJS.ProcessEnv,
  { defaultPort, variables }: { defaultPort: string; variables: Record<string, string> },
): HostAddress {
  const ignored = parameters.map(([name]) => name).filter((name) => !PARAMETERS.has(name));
  const misspelt = ignored.find((name) => /ssl|tls|cert/.test(name));
  if (misspelt) {
    throw new InvalidInput(`The URL's TLS setting ${misspelt} is unknown. Use ${TLS_PARAMETERS.join(', ')}.`);
  }
  const settings: Record<string, string | undefined> = Object.fromEntries(
    [
      ...Object.entries(variables).map(([name, variable]) => [name, environment[variable]]),
      ...Object.entries(parts),
      ...parameters.map(([name, value]) => [name === 'ssl' ? 'sslmode' : name, value]),
    ].filter(([, value]) => value),
  );
  const { host = 'localhost', port = defaultPort, socket, user, password, dbname: database, options } = settings;
  if (!/^[1-9]\d*$/.test(port) || Number(port) > 65_535) throw new InvalidInput('The port must be from 1 to 65535.');
  const place = host.startsWith('/')
    ? { host: 'localhost', socket: host }
    : { host: host.replace(/^\[|\]$/g, ''), socket };
  return { ...place, port: Number(port), user, password, database, options, tls: tlsSettings(settings), ignored };
}

/** The namespace that the OpenLineage integrations give a database at a host and a port. */
export function hostNamespace(scheme: string, { host, port }: HostAddress): string {
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`.toLowerCase();
}
