import { checkServerIdentity } from 'node:tls';
import { Client } from 'pg';
import { InvalidInput, messageOf } from '../../../src/base/errors.js';
import { CONNECT_SECONDS, QUERY_SECONDS } from '../database/catalog.js';
import type { HostAddress } from '../database/host.js';
import { connectWithTls, type TlsOptions } from '../database/tls.js';

async function open(address: HostAddress, application: string, tls: TlsOptions | undefined): Promise<Client> {
  const { host, socket, port, user, password, database, options } = address;
  const client = new Client({
    host: socket ?? host,
    port,
    user,
    database,
    options,
    password: () => {
      if (password === undefined) throw new InvalidInput('It needs a password. Set PGPASSWORD, or put one in the URL.');
      return password;
    },
    ssl: tls
      ? { ...tls, checkServerIdentity: (_, peer) => (tls.verifyIdentity ? checkServerIdentity(host, peer) : undefined) }
      : false,
    enableChannelBinding: true,
    fallback_application_name: application,
    connectionTimeoutMillis: CONNECT_SECONDS * 1000,
    query_timeout: QUERY_SECONDS * 1000,
  });
  try {
    // A lost connection fails the query too, which is where it is reported.
    await client.on('error', () => undefined).connect();
    return client;
  } catch (error) {
    await client.end();
    throw error;
  }
}

/** `application` is what the server lists the session as. */
export function connect(address: HostAddress, application: string): Promise<Client> {
  return connectWithTls(
    address.socket ? { mode: 'disable' } : address.tls,
    (tls) => open(address, application, tls),
    (error) => messageOf(error).includes('does not support SSL'),
  );
}
