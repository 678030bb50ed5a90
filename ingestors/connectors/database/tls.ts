// The TLS modes of libpq and of the mysql client, which agree in all but spelling. The drivers know neither well.
import { readFile } from 'node:fs/promises';
import { InvalidInput } from '../../../src/base/errors.js';
import { unreadable } from '../../formats/files/sources.js';

type Mode = 'disable' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';

export interface TlsSettings {
  mode: Mode;
  /** These three are paths of files. */
  ca?: string;
  cert?: string;
  key?: string;
}

export interface TlsOptions {
  rejectUnauthorized: boolean;
  verifyIdentity: boolean;
  ca?: string;
  cert?: string;
  key?: string;
}

export const TLS_PARAMETERS = ['sslmode', 'sslrootcert', 'sslca', 'sslcert', 'sslkey', 'ssl'];

const SPELLINGS: Record<Mode, string[]> = {
  disable: ['disabled', 'false', '0'],
  prefer: ['preferred', 'allow'],
  require: ['required', 'no-verify'],
  'verify-ca': [],
  'verify-full': ['verify-identity', 'true', '1'],
};
const MODES = Object.keys(SPELLINGS) as Mode[];

export function tlsSettings(settings: Record<string, string | undefined>): TlsSettings {
  const { sslmode, sslrootcert, sslca: authority = sslrootcert, sslcert: cert, sslkey: key } = settings;
  const usual = authority === undefined ? 'prefer' : 'require';
  const spelling = sslmode?.toLowerCase().replaceAll('_', '-') ?? usual;
  const mode = MODES.find((known) => known === spelling || SPELLINGS[known].includes(spelling));
  if (!mode) throw new InvalidInput(`sslmode must be one of ${MODES.join(', ')}.`);
  if (authority === 'system') return { mode: mode === 'disable' ? mode : 'verify-full', cert, key };
  // A user who names a certificate authority wants the certificate checked, so `require` becomes `verify-ca`.
  return { mode: mode === 'require' && authority !== undefined ? 'verify-ca' : mode, ca: authority, cert, key };
}

async function contentOf(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  return readFile(path, 'utf8').catch((error: unknown) => {
    throw new InvalidInput(`${path}: ${unreadable(path, error).message}`);
  });
}

/** Connects with TLS if the mode asks for it. `lacksTls` tells the error of a server that offers none. */
export async function connectWithTls<Connection>(
  { mode, ca, cert, key }: TlsSettings,
  connect: (options: TlsOptions | undefined) => Promise<Connection>,
  lacksTls: (error: unknown) => boolean,
): Promise<Connection> {
  if (mode === 'disable') return connect(undefined);
  const options = {
    rejectUnauthorized: mode.startsWith('verify'),
    verifyIdentity: mode === 'verify-full',
    ca: await contentOf(ca),
    cert: await contentOf(cert),
    key: await contentOf(key),
  };
  return connect(options).catch((error: unknown) => {
    if (mode === 'prefer' && lacksTls(error)) return connect(undefined);
    throw error;
  });
}
