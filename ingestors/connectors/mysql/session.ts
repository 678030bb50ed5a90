import { isIP } from 'node:net';
import { userInfo } from 'node:os';
import { type Connection, createConnection } from 'mysql2/promise';
import { InvalidInput } from '../../../src/base/errors.js';
import { CONNECT_SECONDS, QUERY_SECONDS } from '../database/catalog.js';
import type { HostAddress } from '../database/host.js';
import { connectWithTls, type TlsOptions } from '../database/tls.js';

export type Query = <Row extends unknown[]>(sql: string, values?: string[][]) => Promise<Row[]>;

function connect(
  { host, port, socket, user, password }: HostAddress,
  ssl: TlsOptions | undefined,
): Promise<Connection> {
  // The driver would check the certificate against "localhost".
  if (ssl?.verifyIdentity && isIP(host)) {
    throw new InvalidInput("To verify the server's identity, name its host, and not its IP address.");
  }
  return createConnection({
    host,
    port,
    socketPath: socket,
    user: user ?? userInfo().username,
    password,
    ssl,
    rowsAsArray: true,
    flags: ['-LOCAL_FILES'],
    connectTimeout: CONNECT_SECONDS * 1000,
  });
}

export async function inSession<T>(address: HostAddress, work: (query: Query) => Promise<T>): Promise<T> {
  const connection = await connectWithTls(
    address.socket ? { mode: 'disable' } : address.tls,
    (tls) => connect(address, tls),
    (error) => (error as NodeJS.ErrnoException).code === 'HANDSHAKE_NO_SSL_SUPPORT',
  );
  // A lost connection fails the query too, which is where it is reported.
  connection.on('error', () => undefined);
  const query: Query = async <Row>(sql: string, values?: string[][]) =>
    (await connection.query({ sql, values, timeout: QUERY_SECONDS * 1000 }))[0] as Row[];
  try {
    // A server's own settings could cut a list short without a word, or change how names are quoted.
    await query("SET sql_select_limit = 18446744073709551615, sql_mode = '', sql_quote_show_create = 1");
    const result = await work(query);
    await connection.end();
    return result;
  } catch (error) {
    connection.destroy();
    throw error;
  }
}
