import { InvalidInput } from '../base/errors.js';
import { DEFAULT_URL } from './address.js';

export interface ConnectionOptions {
  /** By default `HEADWATER_URL`, else `http://127.0.0.1:5000`. */
  url?: string | undefined;
  /** An API key or an OIDC token. By default `HEADWATER_API_KEY`. */
  apiKey?: string | undefined;
  /** How often a request is made before it is given up. By default 8. */
  attempts?: number | undefined;
  /** How long each attempt waits for its answer. By default 60. */
  timeoutSeconds?: number | undefined;
  /** Called before each wait for another attempt. */
  onRetry?: ((reason: string, seconds: number) => void) | undefined;
}

const TIMEOUT_SECONDS = 60;
// Node fires a timer of more than 2^31 milliseconds at once.
const LONGEST_TIMEOUT_SECONDS = 2_000_000;

export function checkWhole(name: string, value: number | undefined, most: number = Number.MAX_SAFE_INTEGER): void {
  if (value === undefined || (Number.isInteger(value) && value > 0 && value <= most)) return;
  throw new InvalidInput(`${name} must be a whole number from 1 to ${most.toLocaleString('en')}, but it is ${value}.`);
}

export function withDefaults(options: ConnectionOptions): ConnectionOptions & { url: string } {
  const { url, apiKey, attempts, timeoutSeconds = TIMEOUT_SECONDS, onRetry } = options;
  checkWhole('attempts', attempts);
  checkWhole('timeoutSeconds', timeoutSeconds, LONGEST_TIMEOUT_SECONDS);
  return {
    url: url ?? (process.env.HEADWATER_URL || DEFAULT_URL),
    apiKey: apiKey ?? process.env.HEADWATER_API_KEY,
    attempts,
    timeoutSeconds,
    onRetry,
  };
}
