// Every variable of the environment that Headwater reads, each of which has a row in docs/reference/settings.md.
import { closest, distance } from 'fastest-levenshtein';
import { SetupError } from './errors.js';

export const VARIABLES = [
  'NEO4J_URI',
  'NEO4J_USERNAME',
  'NEO4J_PASSWORD',
  'NEO4J_DATABASE',
  'HEADWATER_NEO4J_HEAP',
  'HEADWATER_NEO4J_PAGECACHE',
  'HEADWATER_CACHE_DIR',
  'HEADWATER_NAMING',
  'HEADWATER_IGNORE_SQL',
  'HEADWATER_STRIP_SQL_LITERALS',
  'HEADWATER_CLOCK_SECONDS',
  'HEADWATER_QUERY_SECONDS',
  'HEADWATER_RUN_DETAIL_DAYS',
  'HEADWATER_ADMIN_KEY',
  'HEADWATER_KEY_DIR',
  'HEADWATER_CORS_ORIGINS',
  'HEADWATER_PRIVATE_WEBHOOKS',
  'HEADWATER_OIDC_ISSUER',
  'HEADWATER_OIDC_AUDIENCE',
  'HEADWATER_OIDC_ROLES_CLAIM',
  'HEADWATER_OIDC_ROLE_MAP',
  'HEADWATER_OIDC_NAMESPACES_CLAIM',
  'HEADWATER_OIDC_ACTOR_CLAIM',
  'HEADWATER_OIDC_CLIENT_ID',
  'HEADWATER_OIDC_SCOPE',
  'HEADWATER_KAFKA_BROKERS',
  'HEADWATER_KAFKA_TOPICS',
  'HEADWATER_KAFKA_GROUP',
  'HEADWATER_KAFKA_START',
  'HEADWATER_KAFKA_SESSION_SECONDS',
  'HEADWATER_KAFKA_TLS',
  'HEADWATER_KAFKA_TLS_CA_FILE',
  'HEADWATER_KAFKA_TLS_CERT_FILE',
  'HEADWATER_KAFKA_TLS_KEY_FILE',
  'HEADWATER_KAFKA_TLS_KEY_PASSWORD',
  'HEADWATER_KAFKA_TLS_KEY_PASSWORD_FILE',
  'HEADWATER_KAFKA_SASL_MECHANISM',
  'HEADWATER_KAFKA_SASL_USERNAME',
  'HEADWATER_KAFKA_SASL_PASSWORD',
  'HEADWATER_KAFKA_SASL_PASSWORD_FILE',
  'HEADWATER_URL',
  'HEADWATER_API_KEY',
  'MARQUEZ_API_KEY',
] as const;

export type Variable = (typeof VARIABLES)[number];

const MAX_EDIT_DISTANCE = 2;

export function variable(name: Variable): string | undefined {
  return process.env[name]?.trim() || undefined;
}

/** Reads a boolean variable. Commander's own reading of variables would take `false` for true. */
export function isOn(name: Variable): boolean {
  const value = variable(name)?.toLowerCase() ?? 'false';
  if (['true', '1', 'false', '0'].includes(value)) return value === 'true' || value === '1';
  throw new SetupError(`${name} must be true or false.`);
}

export function amount(name: Variable, most = 99_999): number | undefined {
  const value = variable(name);
  if (value === undefined) return undefined;
  if (/^\d+$/.test(value) && Number(value) > 0 && Number(value) <= most) return Number(value);
  throw new SetupError(`${name} must be a whole number from 1 to ${most.toLocaleString('en')}.`);
}

export function itemsOf(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Reports only near misses, since Kubernetes sets variables of its own for a service named headwater. */
export function misspeltVariables(environment: NodeJS.ProcessEnv): string[] {
  return Object.keys(environment).flatMap((name) => {
    const meant = closest(name.toUpperCase(), VARIABLES);
    const isNear =
      name !== meant && distance(name.toUpperCase(), meant) <= MAX_EDIT_DISTANCE && !(meant in environment);
    return isNear ? `${name} is not a setting. Did you mean ${meant}?` : [];
  });
}
