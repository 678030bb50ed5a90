// The narrow rules for credentials, which are all that names get. `redaction/` has the rules for other text. These must
// not change, or names would change, and an event that format 1 stored would not be known for a repeat. Each pattern
// takes linear time: every repetition is either bounded or cannot run past the start of the next match.
import { memoised } from '../../base/memo.js';

export const REDACTED = '[redacted]';

/** How the name of a credential ends. */
export const CREDENTIAL_WORDS =
  'password|passwd|passphrase|pwd|secret|token|credentials?|authorization|cookie|' +
  '(?:api|access|account|private|secret|session|encryption|signing)[-_. ]?key';

const NOT_A_PORT = String.raw`(?!\d{1,5}[;?#,])`;
// In `'token=' || t || '&'` the first quote after the name closes a string, as the character after it shows.
const QUOTED = String.raw`(?!.[\s|,)+])(?:'[^']{1,8192}'|"[^"]{1,8192}")`;

/** Each has a character that a match needs, and a pattern whose first group is kept and whose rest is the secret. */
const PATTERNS: [needed: string, pattern: RegExp][] = (
  [
    // postgres://user:SECRET@host. Azure's user names hold an @ too.
    ['@', String.raw`(://[^\s/:;?#"'[]*:)${NOT_A_PORT}[^\s/"']+(?=@)`],
    // s3a://KEY:SEC/RET@bucket, with a slash left unescaped.
    ['@', String.raw`(s3[an]?://\w{16,128}:)[\w/+=%]{1,128}(?=@)`],
    // https://TOKEN@git.example.com
    ['@', String.raw`(https?://)[\w-]{32,512}(?=@)`],
    // jdbc:oracle:thin:user/SECRET@host
    ['@', String.raw`(jdbc:oracle:\w{1,16}:[^\s/@:]{1,128}/)[^\s@]{1,256}(?=@)`],
    // ?token=SECRET in a URL, or ;PWD={SECRET} in a connection string.
    ['=', String.raw`([?&;][\w.-]{0,40}(?:${CREDENTIAL_WORDS}|sig|signature)=)(?:\{[^{}]{1,1024}\}|[^\s&;"']+)`],
    // --password=SECRET, -Dssl.keyStorePassword=SECRET, and libpq's password=SECRET.
    ['=', String.raw`((?<![\w.-])(?:-[\w.-]{1,80}(?:${CREDENTIAL_WORDS})|(?:pg)?password)=)[^\s&;"']+`],
    // A header on a command line.
    [':', String.raw`(authorization: ?(?:bearer|basic) )[^\s"']+`],
  ] as const
).map(([needed, source]) => [needed, new RegExp(source, 'gi')]);

/** password='SECRET' in SQL, JAAS or code, SQL's PASSWORD 'SECRET', and "token": "SECRET" in printed JSON. */
const QUOTED_VALUE = new RegExp(
  String.raw`((?:${CREDENTIAL_WORDS})["']? ?[:=] ?|\b(?:password|secret_access_key|session_token|identified by) )(${QUOTED})`,
  'gi',
);

const MOST_PASSES = 4;

/** Applies only the patterns that find a password before the host of a URL. */
export function withoutUrlPasswords(text: string): string {
  if (!text.includes('@')) return text;
  return PATTERNS.reduce(
    (clean, [needed, pattern]) => (needed === '@' ? clean.replace(pattern, `$1${REDACTED}`) : clean),
    text,
  );
}

function redact(text: string): string {
  let clean = text.replace(QUOTED_VALUE, (_, kept: string, [quote]: string) => `${kept}${quote}${REDACTED}${quote}`);
  for (const [needed, pattern] of PATTERNS) {
    if (clean.includes(needed)) clean = clean.replace(pattern, `$1${REDACTED}`);
  }
  return clean;
}

/** Redacts until nothing changes, since one removal can complete another match. */
export function untilStable(text: string, once: (text: string) => string): string {
  let clean = text;
  for (let pass = 0; pass < MOST_PASSES; pass += 1) {
    const next = once(clean);
    if (next === clean) return clean;
    clean = next;
  }
  return REDACTED;
}

const redactAll = memoised((text) => untilStable(text, redact));

/** A name without its credentials. Half a surrogate pair, which has no canonical form, becomes U+FFFD. */
export function scrubText(text: string): string {
  const wellFormed = text.toWellFormed();
  return /[=:'"]/.test(wellFormed) ? redactAll(wellFormed) : wellFormed;
}
