// Takes credentials and personal values out of SQL. Only literals and comments change, so its lineage stays the same.
import { REDACTED } from '../secret-text.js';
import { type Piece, piecesIn, QUOTING_DIALECTS } from '../sql-literals.js';
import { withoutCards } from './personal.js';
import { CREDENTIAL_NAME, isPlaceholder, matchAt, withoutLogins, withoutSettings } from './settings.js';

/** MySQL and BigQuery begin a comment with `#`, and Snowflake with `//`. */
const OPENING = /--|\/\*|(?<!\S)(?:#|\/\/)(?= )|'''|"{3}|['"`]|\$(?:[a-z_]\w{0,63})?\$/gi;

const GAP = String.raw`\s{0,80}`;
const ARGUMENT = String.raw`${GAP}'[^']{0,300}'${GAP}`;
const lookBehind = (...leads: string[]): RegExp =>
  new RegExp(String.raw`(?<=(?:${leads.join('|')})${GAP}[nerbu]?)`, 'iy');

const AFTER_ASSIGNMENT = lookBehind(
  String.raw`(?:${CREDENTIAL_NAME})["'\`\]]?${GAP}(?:=>|:=|=|<>|!=|(?<=\s)in${GAP}\((?:${ARGUMENT},){0,20})`,
);
const AFTER_NAME = lookBehind(
  String.raw`(?:${CREDENTIAL_NAME})["'\`]?\s`,
  String.raw`identified\s{1,80}(?:(?:with|via)\s{1,80}\S{1,64}\s{1,80})?(?:by|as|using)(?:\s{1,80}values)?`,
  String.raw`identified\s{1,80}by${ARGUMENT}replace`,
  String.raw`set\s{1,80}password\s{1,80}for\s[^=;]{1,200}=`,
  String.raw`(?:password|passphrase|\bcrypt)\(`,
  // The key of an encryption.
  String.raw`(?:en|de)crypt\w{0,20}\((?:[\w.:"\s]{1,200}|${ARGUMENT}),`,
  // ClickHouse's table functions, and SQL Server's OPENROWSET, take a password by its place.
  String.raw`\b(?:mysql|postgresql|mongodb|remote|remoteSecure)\((?:(?:${ARGUMENT}|[\w.\s]{1,200}),){4}`,
  String.raw`\bremote(?:Secure)?\(${ARGUMENT},${GAP}\w{1,200}\.\w{1,200},${ARGUMENT},`,
  String.raw`\b(?:s3|gcs)\(${ARGUMENT},${GAP}'(?:[A-Z\d]{16,128}|\[redacted\])'${GAP},`,
  String.raw`openrowset\(${ARGUMENT},${ARGUMENT};${ARGUMENT};`,
);
const AS_OPERAND = lookBehind('[=(,>]', String.raw`\b(?:like|then|else)`);

const QUERY = /\b(?:select|insert|update|merge|delete|where)\b/i;
/** In these statements, a word after `password =` is the password. Elsewhere it is a column. */
const ADMINISTRATION =
  /^\s*(?:set|grant|copy|unload|export|(?:create|alter|modify)\s+(?:or\s+replace\s+)?(?:public\s+)?(?:user|role|login|database|server|connection|connector|stage|catalog))\b/i;
const NAMES_CREDENTIAL = new RegExp(`(?:${CREDENTIAL_NAME})`, 'i');

const INSERT = /\binto\s{1,80}[^\s(]{1,300}\s{0,80}\(([^()]{1,4000})\)\s{0,80}values\b/gi;
const IS_CREDENTIAL = new RegExp(String.raw`(?:${CREDENTIAL_NAME})["\`\]]?\s{0,80}$`, 'i');

/** The strings that `INSERT … VALUES` puts into a column with a credential's name. */
function insertedSecrets(sql: string, pieces: readonly Piece[]): Set<Piece> {
  const found = new Set<Piece>();
  let starts: Map<number, Piece> | undefined;
  let read = 0;
  for (const { 0: head, 1: columns = '', index } of sql.matchAll(INSERT)) {
    const isSecret = columns.split(',').map((column) => IS_CREDENTIAL.test(column));
    if (index < read || !isSecret.includes(true)) continue;
    starts ??= new Map(pieces.map((piece) => [piece.start, piece]));
    let [depth, place] = [0, 0];
    for (read = index + head.length; read < sql.length; read += 1) {
      const [piece, character] = [starts.get(read), sql.charAt(read)];
      if (piece) {
        if (depth === 1 && isSecret[place]) found.add(piece);
        read = piece.end - 1;
      } else if (character === '(' || character === ')') depth += character === '(' ? 1 : -1;
      else if (depth <= 0 && !/[\s,]/.test(character)) break;
      else if (character === ',' && depth <= 1) place = depth === 1 ? place + 1 : 0;
    }
  }
  return found;
}

class SqlRedactor {
  /** How the statement at hand begins, and whether it has turned out to read or write rows. */
  private head = '';
  private isQuery = false;
  private inserted = new Set<Piece>();

  constructor(
    private readonly sql: string,
    private readonly dialect: string,
    private readonly redactText: (text: string) => string,
  ) {}

  run(pieces: readonly Piece[]): string {
    this.inserted = insertedSecrets(this.sql, pieces);
    let [clean, copied] = ['', 0];
    for (const piece of pieces) {
      clean += this.code(this.sql.slice(copied, piece.start)) + this.piece(piece);
      copied = piece.end;
    }
    return clean + this.code(this.sql.slice(copied));
  }

  private code(code: string): string {
    const parts = code.split(';').map((part, index) => {
      if (index > 0) [this.head, this.isQuery] = ['', false];
      if (this.head.length < 80) this.head = (this.head + part).trimStart().slice(0, 80);
      this.isQuery ||= QUERY.test(part);
      const hasSettings = !this.isQuery && ADMINISTRATION.test(this.head);
      // A last letter may be the prefix of the string that follows, as in N'text'.
      const end = part.length - Number(/[\s=][nerbu]$/i.test(part.slice(-2)));
      const clean = hasSettings ? withoutSettings(part.slice(0, end), `'${REDACTED}'`) + part.slice(end) : part;
      return withoutCards(withoutLogins(clean), '0');
    });
    return parts.join(';');
  }

  private piece(piece: Piece): string {
    const { start, end, opening, closing } = piece;
    const body = this.sql.slice(start + opening.length, end - closing.length);
    return opening + this.body(body, piece) + closing;
  }

  private body(body: string, piece: Piece): string {
    const { opening } = piece;
    if (opening === '`') return body;
    if (!/^['"$]/.test(opening)) return this.redactText(body);
    if (this.isSecret(body, piece)) return REDACTED;
    if (opening === '"' && !this.isString(piece)) return body;
    if (opening.length > 1) return this.redactText(body);
    // A string may hold more SQL, whose quotes are then doubled.
    const meant = body.includes('\\') ? body : body.replaceAll(opening + opening, opening);
    const clean = this.redactText(meant);
    return meant === body ? clean : clean.replaceAll(opening, opening + opening);
  }

  private follows(lead: RegExp, { start }: Piece): boolean {
    return matchAt(lead, this.sql, start) !== null;
  }

  /** In most dialects double quotes make a name. Where the dialect is not known, their place tells. */
  private isString(piece: Piece): boolean {
    if (this.sql[piece.end] === '.' || this.sql[piece.start - 1] === '.') return false;
    return QUOTING_DIALECTS.test(this.dialect) || (this.dialect === '' && this.follows(AS_OPERAND, piece));
  }

  private isSecret(body: string, piece: Piece): boolean {
    if (this.inserted.has(piece)) return !isPlaceholder(body);
    const isAssigned = this.follows(AFTER_ASSIGNMENT, piece);
    if ((!isAssigned && !this.follows(AFTER_NAME, piece)) || isPlaceholder(body)) return false;
    // Redshift's CREDENTIALS is a list of settings, of which a role is no secret.
    if (/^aws_\w+=/i.test(body)) return false;
    if (piece.opening !== '"' || !this.isQuery) return true;
    return isAssigned && this.isString(piece) && (this.dialect !== '' || !NAMES_CREDENTIAL.test(body));
  }
}

/**
 * `redactText` redacts what literals and comments hold. Dialects differ on whether a backslash escapes, so both ways
 * are tried. If neither closes every string, as when the SQL was cut short, it is redacted as plain text too.
 */
export function redactSql(sql: string, dialect: string, redactText: (text: string) => string): string {
  let [clean, isSound] = [sql, false];
  for (const escapes of sql.includes('\\') ? [false, true] : [false]) {
    const { pieces, isWhole } = piecesIn(clean, escapes, OPENING);
    if (isWhole) clean = new SqlRedactor(clean, dialect, redactText).run(pieces);
    isSound ||= isWhole;
  }
  return isSound
    ? clean
    : redactText(new SqlRedactor(sql, dialect, redactText).run(piecesIn(sql, false, OPENING).pieces));
}
