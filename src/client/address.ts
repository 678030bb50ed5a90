import { InvalidInput } from '../base/errors.js';

export const DEFAULT_URL = 'http://127.0.0.1:5000';

const ENDPOINT = /(?:\/graphql|\/api\/v1\/(?:lineage(?:\/batch)?|snapshots))?\/*$/;

/** A server's base URL, from any way of writing it: `host:5000`, or the URL of one of its endpoints. */
export function baseUrl(address: string): string {
  const text = address.includes('://') ? address.trim() : `http://${address.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new InvalidInput(`The server's address must be an http or https URL, such as ${DEFAULT_URL}.`);
  }
  if (url.username || url.password) {
    throw new InvalidInput("The server's address must not hold a user or password. Put a key in HEADWATER_API_KEY.");
  }
  return url.origin + url.pathname.replace(ENDPOINT, '');
}
