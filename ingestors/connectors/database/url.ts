// Splits the URL of a database. No message may repeat a value of the URL, since a mistyped password could be in any.

export interface DatabaseUrl {
  /** In lower case, without what JDBC and SQLAlchemy add to it. */
  scheme: string;
  /** Percent-decoded. `dbname` is the whole path. */
  parts: Partial<Record<'user' | 'password' | 'host' | 'port' | 'dbname', string>>;
  /** The names are normalised, so that `ssl-mode`, `ssl_mode` and `sslMode` are all `sslmode`. */
  parameters: [name: string, value: string][];
}

// `new URL` refuses postgres://user@/shop, which leaves the host to a variable.
const DATABASE_URL =
  /^(?:jdbc:)?(?<scheme>\w+)(?:\+\w+)?:\/\/(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?<host>\[[\da-f:.]+\]|[^:/?@,#]*)(?::(?<port>\d+))?(?:\/(?<dbname>[^?@#]*))?(?:\?(?<query>[^@#]*))?$/i;

function parameterOf(pair: string): [name: string, value: string] {
  const [, name, value = ''] = /^([\w.-]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined) throw new URIError();
  return [name.toLowerCase().replace(/[-_]/g, ''), decodeURIComponent(value)];
}

/** Undefined for a malformed URL. */
export function parseUrl(text: string): DatabaseUrl | undefined {
  const { scheme, query = '', ...parts } = DATABASE_URL.exec(text.trim())?.groups ?? {};
  if (!scheme) return undefined;
  try {
    const decoded = Object.entries(parts).map(([name, value]) => [name, value && decodeURIComponent(value)]);
    const parameters = (query.match(/[^&]+/g) ?? []).map(parameterOf);
    return { scheme: scheme.toLowerCase(), parts: Object.fromEntries(decoded), parameters };
  } catch {
    return undefined;
  }
}
