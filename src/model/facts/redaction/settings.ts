// Finds the values that a credential's name introduces in any text: settings, flags, headers, code and printed JSON.
// Each search is bounded, or the scan goes on from where the search ended, so the time is linear.
import { CREDENTIAL_WORDS, REDACTED } from '../secret-text.js';

const WORDS = [
  CREDENTIAL_WORDS,
  '(?:master|client|symmetric|shared|license|subscription|auth|hmac|fernet|app|sas|keystore)[-_. ]?key',
  '(?:db|key|store|user|admin|ssh|smtp)pass|(?<![a-z]|(?:first|second|single)[-_])(?:pass|pw|sas|jwt)|ps+wd|passcode|sharedaccesssignature',
].join('|');

/** How the name of a credential ends. `password.min.length` and `token_type` do not. */
export const CREDENTIAL_NAME = [
  String.raw`(?:${WORDS})(?:[-_.]?(?:content|value|pem|string|base|base64|b64|prod|production|staging|dev|test|old|new|\d{1,2}))?`,
  String.raw`auth\.user\.info`,
  // Hadoop's Azure settings end in the name of an account.
  String.raw`fs\.azure\.(?:account\.key|account\.oauth2\.client\.secret|sas(?!\.token\.provider))\.[\w.-]{1,200}`,
].join('|');

/** Names that are followed by a credential about as often as by a way of logging in, such as `kerberos`. */
export const LOGIN_NAME = '(?<![a-z])(?:auth|pat|user[-_.]?info)';
const IS_LOGIN_NAME = new RegExp(`${LOGIN_NAME}(?<!auth.user.info)$`, 'i');
const MECHANISM =
  /(?:(?:none|no|anonymous|default|custom|enabled|disabled|ok|success|failed|basic|bearer|digest|plain|simple|password|token|api|key|pair|user|service|account|kerberos|krb5|gssapi|ntlm|ldap|pam|o?auth[12]?|oidc|saml|sso|jwt|(?:no)?sasl|scram|sha|256|512|md5|m?tls|ssl|x509|cert|iam|aws|sigv4|azure|ad|google|okta|external|browser|windows|trust|peer)[-_]?){1,4}(?![^\s,;&)\]}<"'\\])/iy;

const NAME = new RegExp(
  String.raw`(?:${CREDENTIAL_NAME}|${LOGIN_NAME}(?=\\{0,15}["']? ?[:=])|sig(?:nature)?(?<=[?&;][\w.-]{3,50})(?==)|identified (?:with \w{1,64} )?by)(?!\w|[.-]\w| key)`,
  'gi',
);

/** JSON inside JSON has backslashes before its quotes. */
const QUOTE = String.raw`(?:\\{0,15}["']|&quot;)`;
const GAP = String.raw`[ \t]{0,80}`;
/** What may stand between a name and its value. The first that fits counts. */
const SEPARATORS = {
  pair: String.raw`(?:${QUOTE}|</(?:name|key)>)?[\s,]{0,80}(?:(?<=[\s,])(?:${QUOTE})?value(?:${QUOTE})?${GAP}[:=]${GAP}|<value>)`,
  equals: String.raw`(?:${QUOTE})?\]?${GAP}(?::${GAP}str(?:ing)?${GAP})?(?:=>|(?<= )(?:->|<-)(?= )|:=|==(?= |${QUOTE})|=)${GAP}`,
  colon: String.raw`(?:${QUOTE}| provided| given| used)?${GAP}:(?!:)${GAP}(?:[|>][-+]?\r?\n${GAP}|\r?\n[ \t]{1,80}(?=[^\s:#]{1,256}(?:[\r\n]|$)))?`,
  comma: String.raw`${QUOTE}${GAP},\s{0,80}(?=[a-z]?${QUOTE})`,
  call: String.raw`\(${GAP}(?=${QUOTE})`,
  element: `(?:${QUOTE})?>`,
  percent: '%3d',
  space: String.raw`[ \t]{1,80}(?:\\\r?\n${GAP}|is )?`,
};
type Separator = keyof typeof SEPARATORS;
const KINDS = Object.keys(SEPARATORS) as Separator[];
const SEPARATOR = new RegExp(KINDS.map((kind) => `(${SEPARATORS[kind]})`).join('|'), 'iy');

const ENDS = String.raw`(?=$|[\s,;&)\]}<"'\\])`;
/** A switch, a reference to a secret that is kept elsewhere, or what is left of one that was removed. */
const PLACEHOLDER = new RegExp(
  String.raw`\[(?:redacted\]|erased \d{1,15}\]|[a-z]{0,8}…)|…|\$\{|\$\(|\{[{%]|%\(|(?:[Tt]rue|TRUE|[Ff]alse|FALSE|[Nn]ull|NULL|[Nn]one|nil|[Yy]es|YES|[Nn]o|NO|on|off|undefined|\$[A-Z_]{2}[A-Z\d_]{0,80}|\$\d|%s|<[\w -]{1,40}>|[*%?._-]{1,80})${ENDS}`,
  'y',
);
/** A call or a lookup in code, or the start of a structure, whose members are looked at in their turn. */
const EXPRESSION =
  /[a-z_][\w.]{0,80}(?:\((?:["')]|[a-z_.]{1,80}[),=])|\[["'])|[({[](?:[\s"'\\)}\]]|\w{1,80} ?[=:])|\(select\b/iy;
/** After a colon, these words begin a description, a type or an error message. */
const ORDINARY_WORD = new RegExp(
  String.raw`(?:an?|the|this|is|was|has|must|should|can|cannot|not|required|optional|missing|empty|expired|invalid|incorrect|unknown|hashed|hash|salted|bcrypt|encrypted|masked|stored|used|permission|access|str|string|text|n?varchar|char|character|bytes|binary|bool|boolean|int|integer|bigint|long|double|uuid|struct|array|map)(?:${ENDS}|(?=\(|\.(?!\S)))`,
  'iy',
);
/** Letters and digits in one word, which is no type or algorithm such as `varchar2` or `sha256`. */
const SECRET_LOOKING = /(?!(?:n?varchar|sha|u?int|base|utf|argon|pbkdf|oauth)-?\d)(?=\S{0,80}\d)[a-z][^\s(),]{5}/iy;
const SENTENCE = /[A-Za-z][a-z']{0,20},? [A-Za-z]{1,20}(?![\w.-]{0,80}[=:])/y;
const SCHEME = /(?:bearer|basic|token|digest|negotiate|ntlm|apikey|splunk|bot)[ +]/iy;
const OPENING_QUOTE = /(?:Secret\w{0,10}\()?[bfruEN]?(\\{0,15})("""|'''|["'`]|&quot;)/y;

const NEXT_SETTING = String.raw`[\w. -]{1,80}[=:]`;
const ESCAPED_LINE_END = String.raw`\\[nr](?=\\n|${NEXT_SETTING}|\\*["']|$)`;
const CLOSING_QUOTE = String.raw`\\{0,15}["'\`](?=[\s,;)\]}/>]|$)`;
const VALUE_ENDS = {
  word: new RegExp(String.raw`\s|${ESCAPED_LINE_END}|${CLOSING_QUOTE}|[;&,](?=${NEXT_SETTING}|[\s"']|$)|</|$`, 'g'),
  line: /[\r\n]|[ \t]{1,8}$|[ \t,;&]{1,8}(?=[\w.-]{1,80}[=:]|(?<= )#)|$/g,
  header: /[\r\n]|\\{0,15}["']|\\[nr]|$/g,
  element: /<|$/g,
  percent: /%3b|%26|[\s&"']|$/gi,
};
/** ODBC puts a value in braces, or lets it run to the semicolon. */
const ODBC_VALUE = /\{(?:[^}\n]|\}\}){1,1024}\}|[^;=\n"']{1,200}(?=;(?:[\w ]{1,80}=|["'\s]|$))/y;

type Span = [start: number, end: number];

interface Setting {
  /** The whole name, with the dashes of a flag. */
  name: string;
  /** Some of what comes before the name. */
  lead: string;
  kind: Separator;
  separator: string;
}

export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function isPlaceholder(value: string): boolean {
  return value === '' || matchAt(PLACEHOLDER, value, 0) !== null;
}

export function isOrdinaryWord(value: string): boolean {
  return matchAt(ORDINARY_WORD, value, 0)?.[0] === value;
}

export function isMechanism(value: string): boolean {
  return matchAt(MECHANISM, value, 0) !== null;
}

/** True if a value looks like a password and not like a column or table, which follows `password` in most lists. */
export function looksLikeSecret(value: string): boolean {
  const isName = /^(?:[a-z\d]+(?:[_.][a-z\d*]+)+|[A-Z\d]+(?:_[A-Z\d]+)+)$/.test(value);
  return /^\S{6,}$/.test(value) && /[\d!@#$%^&+=]/.test(value) && !isName && !/^[a-z]{1,8}:\/\//.test(value);
}

function isFlag(name: string): boolean {
  return /^--?(?!no-|ask-|prompt-)[a-z]/i.test(name);
}

function isPassword(name: string): boolean {
  return /pass(?:word|wd|phrase|code)|pwd|identified/i.test(name);
}

/** True if a setting introduces a secret. Some separators are so common that they count only in some contexts. */
function introduces({ name, lead, kind, separator }: Setting, isQuoted: boolean, value: string): boolean {
  const isPairOf = (): boolean => name.includes('.') || looksLikeSecret(value.split(/\\*["']/)[0] ?? '');
  const looksSecret = !isQuoted && matchAt(SECRET_LOOKING, value, 0) !== null;
  if (IS_LOGIN_NAME.test(name) && (isMechanism(value) || (separator === ':' && !looksSecret))) return false;
  switch (kind) {
    case 'comma':
      return (
        isFlag(name) ||
        /(?:option|set|conf|put|add|header|get|propert)\w{0,30}\(\s*\\*["']$/i.test(lead) ||
        (isPairOf() && /[([]\\*["']$/.test(lead) && !/(?:select|drop|by)\(.$/i.test(lead))
      );
    case 'call':
      return /(?:^|\.)(?:(?:set|with)\w+|password)$/i.test(name);
    case 'element':
      return /(?:<|\b(?:key|name)=\\*["'])$/.test(lead);
    case 'space':
      return (
        isFlag(name) ||
        (looksSecret && /password$|secret$|^identified|\w[_.]/i.test(name)) ||
        (/^identified/i.test(name) && (isQuoted || /\b(?:create|alter|grant)\s/i.test(lead))) ||
        (isQuoted && /password$|_(?:key|token)$/i.test(name)) ||
        (name === 'password' && /\blogin \S+\s+$/.test(lead))
      );
    case 'colon':
      // The colon may also belong to a host and its port, an ARN, or a parser's error message.
      return !(separator === ':' && /[/@:]$/.test(lead)) && !/(?:expected|illegal|unrecogni[sz]ed) $/i.test(lead);
    default:
      return true;
  }
}

/** The span of a quoted value: up to the quote that closes it, or else to the end of the line. */
function quotedValue(text: string, start: number, backslashes: number, quote: string): Span {
  const marks = quote.length > 1 ? /"""|'''|&quot;/g : /["'`\n]/g;
  for (let mark = matchAt(marks, text, start); mark; mark = marks.exec(text)) {
    if (mark[0] === '\n') return [start, mark.index];
    if (mark[0] !== quote) continue;
    let before = 0;
    while (mark.index - before > start && text[mark.index - before - 1] === '\\') before += 1;
    if (before % (2 * backslashes + 2) !== backslashes) continue;
    if (quote !== "'" || text[mark.index + 1] !== "'") return [start, mark.index - backslashes];
    marks.lastIndex += 1;
  }
  return [start, text.length];
}

function isOrdinary(text: string, start: number, { name, lead, kind }: Setting): boolean {
  const starts = (pattern: RegExp): boolean => matchAt(pattern, text, start) !== null;
  if (starts(PLACEHOLDER) || starts(EXPRESSION) || (kind === 'space' && starts(/--?[a-z]|[|<>]|password\b/iy))) {
    return true;
  }
  if (kind === 'colon' && (starts(ORDINARY_WORD) || (!isPassword(name) && starts(SENTENCE)))) return true;
  const word = matchAt(/[^\s,;&)"']{0,200}/y, text, start)?.[0] ?? '';
  const lastOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  return (
    // A join, or an argument that is handed on: u.password=l.password.
    (/^[a-z_][\w.]*\.\w+$/i.test(word) && lastOf(word) === lastOf(name)) ||
    // A count, as in dbt's PASS=12.
    (/^\d{1,5}$/.test(word) && !isPassword(name) && !/[?&;]$/.test(lead) && !/.pass$|secret/i.test(name)) ||
    // A partition's folder, the working directory, or the place of a file with credentials.
    (lead.endsWith('/') && word.includes('/') && !isPassword(name)) ||
    (/^(?:OLD)?PWD$|credentials$|CREDENTIALS$/.test(name) && word.startsWith('/') && !lead.endsWith(';'))
  );
}

function endsOf({ name, lead, kind, separator }: Setting): RegExp {
  if (kind === 'percent') return VALUE_ENDS.percent;
  if (separator.endsWith('>') && kind !== 'equals') return VALUE_ENDS.element;
  if (kind === 'colon' && /(?:cookie|authorization)$/i.test(name)) return VALUE_ENDS.header;
  // In YAML and in a file of properties a value may have spaces. In a shell it may not.
  const isOwnLine = /(?:^|\n)[ \t]*(?:- )?$/.test(lead) && !name.startsWith('-');
  return isOwnLine && kind !== 'space' && (separator !== '=' || name.includes('.')) ? VALUE_ENDS.line : VALUE_ENDS.word;
}

function bareValue(text: string, from: number, setting: Setting): Span | undefined {
  const start = from + (matchAt(SCHEME, text, from)?.[0].length ?? 0);
  if (isOrdinary(text, start, setting)) return undefined;
  const mayBeOdbc = setting.separator === '=' && (setting.lead.endsWith(';') || text[start] === '{');
  const odbc = mayBeOdbc ? matchAt(ODBC_VALUE, text, start) : null;
  if (odbc) return [start, start + odbc[0].length];
  const ends = endsOf(setting);
  let end = (matchAt(ends, text, start) as RegExpExecArray).index;
  // A bracket that the value did not open closes something around it.
  if (ends === VALUE_ENDS.word && !/[([{]/.test(text.slice(start, end))) {
    while (end > start && ')]}'.includes(text.charAt(end - 1))) end -= 1;
  }
  return [start, end];
}

function settingAt(text: string, name: RegExpExecArray): Setting | undefined {
  const found = matchAt(SEPARATOR, text, name.index + name[0].length);
  if (!found) return undefined;
  const before = text.slice(Math.max(name.index - 160, 0), name.index);
  const first = before.length - (matchAt(/(?<=([\w.-]*))/y, before, before.length)?.[1]?.length ?? 0);
  const kind = KINDS[found.findIndex((group, index) => index > 0 && group !== undefined) - 1] as Separator;
  return { name: before.slice(first) + name[0], lead: before.slice(0, first), kind, separator: found[0] };
}

/** `bare` takes the place of a value that has no quotes. */
export function withoutSettings(text: string, bare: string = REDACTED): string {
  let [clean, copied] = ['', 0];
  for (let name = matchAt(NAME, text, 0); name; name = NAME.exec(text)) {
    const setting = settingAt(text, name);
    if (!setting) continue;
    const from = NAME.lastIndex + setting.separator.length;
    const [opening, backslashes = '', quote] = matchAt(OPENING_QUOTE, text, from) ?? [''];
    const inside = from + opening.length;
    if (!introduces(setting, quote !== undefined, text.slice(inside, inside + 100))) continue;
    // In 'token=' || t the quote closes a string, as the character after it shows.
    if (quote && !/["']/.test(setting.separator) && /^(?:[\s|,)+\]};]|$)/.test(text.charAt(inside))) continue;
    const span = quote ? quotedValue(text, inside, backslashes.length, quote) : bareValue(text, from, setting);
    if (!span) continue;
    const [start, end] = span;
    NAME.lastIndex = end;
    if (start === end || (quote && isPlaceholder(text.slice(start, end)))) continue;
    clean += text.slice(copied, start) + (quote ? REDACTED : bare);
    copied = end;
  }
  return clean + text.slice(copied);
}

/** Programs that take a password after a flag of one letter, or by its place. The group is kept. */
const PROGRAMS = [
  String.raw`\b(?:mysql|mariadb)[\w-]{0,20}\s(?:[^\n|;]{0,300}?\s)?-p`,
  String.raw`\b(?:sshpass|beeline|mongo\w{0,10}|(?:docker|podman|az|oc)\slogin)\s(?:[^\n|;]{0,300}?\s)??-p\s?`,
  String.raw`\b(?:sqlcmd|bcp|isql)\s(?:[^\n|;]{0,300}?\s)?-P\s?`,
  String.raw`\bredis-cli\s(?:[^\n|;]{0,300}?\s)?-a\s`,
  String.raw`\bcurl\s(?:[^\n|;]{0,300}?\s)?(?:-u\s?|--user[\s=])["']?[^\s:]{1,128}:`,
  String.raw`\blftp\s(?:[^\n|;]{0,300}?\s)?-u\s?[^\s,]{1,128},`,
  // Python's requests, and JDBC.
  String.raw`(?:\bauth ?= ?|BasicAuth)\(["'][^\n"']{1,128}["'], ?(?=["'])`,
  String.raw`\bgetConnection\([^\n,]{1,500},[^\n,]{1,128}, ?(?=["'])`,
];
const PROGRAM = new RegExp(String.raw`(${PROGRAMS.join('|')})('[^'\n]{1,256}'|"[^"\n]{1,256}"|[^\s"']{1,256})`, 'g');
/** Oracle's programs and scripts, and Teradata's. */
const LOGIN =
  /(\b(?:sqlplus|sqlldr|expdp|impdp)\s(?:-\w\s)?(?:userid=)?\w{1,128}\/|^conn(?:ect)? \w{1,128}\/|^\.logon [^\s,]{1,256}, ?)([^\s@]{1,256}?(?=;?(?:[\s@]|$)))/gim;
/** A password before a host that has no scheme, as in Go's addresses, or with a slash that was left unescaped. */
const ADDRESS = new RegExp(
  [
    String.raw`(?<=\w:)[^\s:]{1,128}(?=@(?:tcp|unix)\()`,
    String.raw`(?<=(?:^|[\s="'])(?!mailto:)\w{1,64}:)[^\s:/@"']{1,128}(?=@[\w.-]{1,253}:\d{2,5}\b)`,
    String.raw`(?<=://\w{1,64}:)(?![\d$[{])[^\s@:"']{1,128}(?=@[\w.-])`,
    // A token in the place of a user.
    String.raw`(?<=https?://)(?=[a-z_-]{0,200}\d)[\w-]{20,512}(?=@)`,
  ].join('|'),
  'gi',
);

function redact(whole: string, kept: string, value: string): string {
  const quote = /^["']/.exec(value)?.[0] ?? '';
  return isPlaceholder(value.slice(quote.length)) || /^-[a-z-]/.test(value) ? whole : kept + quote + REDACTED + quote;
}

export function withoutLogins(text: string): string {
  return text.replace(LOGIN, redact);
}

export function withoutProgramPasswords(text: string): string {
  const clean = withoutLogins(text.replace(PROGRAM, redact));
  return clean.includes('@') ? clean.replace(ADDRESS, (value) => redact(value, '', value)) : clean;
}
