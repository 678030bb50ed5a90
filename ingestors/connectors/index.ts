// The registry of connectors. CONTRIBUTING.md has the recipe for adding to it.
import { InvalidInput } from '../../src/base/errors.js';
import type { AnyConnector, Source } from './database/connector.js';
import { parseUrl } from './database/url.js';
import { mysql } from './mysql/index.js';
import { postgres } from './postgres/index.js';

export const CONNECTORS: readonly AnyConnector[] = [postgres, mysql];

/** The connector for a URL, and the address that it reads from the URL and the environment. */
export function sourceAt(text: string, environment: NodeJS.ProcessEnv = process.env): Source {
  const url = parseUrl(text);
  const connector = url && CONNECTORS.find(({ schemes }) => schemes.includes(url.scheme));
  if (connector) return { connector, address: connector.addressOf(url, environment) };
  throw new InvalidInput(
    `Name the database as ${CONNECTORS.map(({ example }) => example).join(' or ')}.\n` +
      'In a password or a parameter, write % as %25, / as %2F, ? as %3F, # as %23 and @ as %40.',
  );
}
