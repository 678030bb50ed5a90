// The settings of `serve` that concern access, keys and what leaves the server.
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { isTrustworthy } from '../access/loopback.js';
import type { OidcSettings } from '../access/oidc.js';
import { ROLES } from '../access/roles.js';
import { SetupError } from '../errors.js';
import { defaultDataDir } from '../neo4j/embedded/folders.js';
import type { Settings } from '../service/headwater.js';

export interface SettingOptions {
  dataDir?: string;
  keyDir?: string;
  corsOrigin?: string[];
  stripSqlLiterals?: boolean;
  privateWebhooks?: boolean;
}

const SHORTEST_ADMIN_KEY = 24;

function itemsOf(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

function parseOrigins(text: string, earlier: string[] = []): string[] {
  const origins = itemsOf(text).map((item) => {
    const url = URL.canParse(item) ? new URL(item) : undefined;
    if (url?.host && !item.includes('*') && url.pathname.length <= 1) return `${url.protocol}//${url.host}`;
    throw new InvalidArgumentError('An origin is a scheme and a host, such as https://catalog.example.com.');
  });
  return [...earlier, ...origins];
}

export function addSettingOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--key-dir <folder>', 'where the signing key is kept (default: keys, in the data folder)').env(
        'HEADWATER_KEY_DIR',
      ),
    )
    .addOption(
      new Option('--cors-origin <origin>', 'a site whose pages may use this server (repeatable)')
        .argParser(parseOrigins)
        .env('HEADWATER_CORS_ORIGINS'),
    )
    .option('--strip-sql-literals', 'take the values out of SQL on the way in (env: HEADWATER_STRIP_SQL_LITERALS)')
    .option('--private-webhooks', 'let webhooks go to private addresses (env: HEADWATER_PRIVATE_WEBHOOKS)');
}

function variable(name: string): string | undefined {
  return process.env[`HEADWATER_${name}`]?.trim() || undefined;
}

/** Commander would take `false` for true. */
function isOn(name: string): boolean {
  const value = variable(name)?.toLowerCase() ?? 'false';
  if (['true', '1', 'false', '0'].includes(value)) return value === 'true' || value === '1';
  throw new SetupError(`HEADWATER_${name} must be true or false.`);
}

function roleMapOf(text: string): OidcSettings['roleMap'] {
  return itemsOf(text).map((pair) => {
    const [, value, name] = /^(.+?)\s*=\s*(\w+)$/.exec(pair) ?? [];
    const role = ROLES.find((known) => known === name?.toUpperCase());
    if (value && role) return [value, role];
    throw new SetupError(
      `HEADWATER_OIDC_ROLE_MAP has "${pair}". Each item is VALUE=ROLE, and the roles are ${ROLES.join(', ').toLowerCase()}.`,
    );
  });
}

function oidcSettings(): OidcSettings | undefined {
  const [issuer, audience] = [variable('OIDC_ISSUER'), variable('OIDC_AUDIENCE')];
  if (issuer === undefined && audience === undefined) return undefined;
  if (issuer === undefined || audience === undefined) {
    throw new SetupError('OIDC needs both HEADWATER_OIDC_ISSUER and HEADWATER_OIDC_AUDIENCE.');
  }
  if (!isTrustworthy(issuer)) {
    throw new SetupError('HEADWATER_OIDC_ISSUER must be an https URL, unless it is on this machine.');
  }
  return {
    issuer,
    audience,
    actorClaim: variable('OIDC_ACTOR_CLAIM') ?? 'sub',
    rolesClaim: variable('OIDC_ROLES_CLAIM') ?? 'roles',
    namespacesClaim: variable('OIDC_NAMESPACES_CLAIM') ?? 'headwater_namespaces',
    roleMap: roleMapOf(variable('OIDC_ROLE_MAP') ?? ''),
  };
}

export function settingsOf(options: SettingOptions): Settings & { corsOrigins?: string[] } {
  const adminKey = variable('ADMIN_KEY');
  if (adminKey !== undefined && (adminKey.length < SHORTEST_ADMIN_KEY || /[^!-~]/.test(adminKey))) {
    throw new SetupError(
      `HEADWATER_ADMIN_KEY needs ${SHORTEST_ADMIN_KEY} or more characters of ASCII, and no spaces. \`openssl rand -hex 32\` makes one.`,
    );
  }
  return {
    adminKey,
    oidc: oidcSettings(),
    keyDir: options.keyDir || join(options.dataDir ?? defaultDataDir(), 'keys'),
    corsOrigins: options.corsOrigin,
    stripSqlLiterals: options.stripSqlLiterals ?? isOn('STRIP_SQL_LITERALS'),
    privateWebhooks: options.privateWebhooks ?? isOn('PRIVATE_WEBHOOKS'),
  };
}
