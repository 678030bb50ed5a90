// Finds where a JSON object ends without parsing it, so that its text can be passed on untouched. It checks the
// grammar as it goes: counting brackets alone would let one cut-off record swallow the rest of the file.

export type Scan =
  | { status: 'complete'; end: number; keys: Set<string>; trailingCommas: number[] }
  | { status: 'broken'; at: number; problem: string }
  | { status: 'unfinished' };

type Failure = Exclude<Scan, { status: 'complete' }>;

const MAX_DEPTH = 1000;
export const TOO_DEEP = `it is nested more than ${MAX_DEPTH} deep`;
const UNFINISHED: Failure = { status: 'unfinished' };
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

// Python writes NaN and Infinity, and the server takes them.
const LITERAL = /^(?:true|false|null|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const LITERAL_CHARACTER = /[\w.+-]/;
const ESCAPE = /^\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/;
const LONGEST_ESCAPE = 6;

/** Scans the object that opens at `start`. `keys` are its own, not those of objects within it. */
export function scanObject(bytes: Buffer, start: number): Scan {
  return new Scanner(bytes, start).scan();
}

class Scanner {
  private readonly keys = new Set<string>();
  private readonly trailingCommas: number[] = [];

  constructor(
    private readonly bytes: Buffer,
    private at: number,
  ) {}

  scan(): Scan {
    return this.value(0) ?? { status: 'complete', end: this.at, keys: this.keys, trailingCommas: this.trailingCommas };
  }

  private value(depth: number): Failure | undefined {
    if (depth > MAX_DEPTH) return this.broken(TOO_DEEP);
    switch (this.peek()) {
      case '{':
        return this.items('}', () => this.member(depth + 1));
      case '[':
        return this.items(']', () => this.value(depth + 1));
      case '"':
        return this.string();
      default:
        return this.literal();
    }
  }

  private items(closer: string, item: () => Failure | undefined): Failure | undefined {
    this.at++;
    if (this.take(closer)) return undefined;
    for (;;) {
      const failure = item();
      if (failure) return failure;
      if (!this.take(',')) break;
      const comma = this.at - 1;
      if (this.peek() !== closer) continue;
      this.trailingCommas.push(comma);
      break;
    }
    return this.take(closer) ? undefined : this.broken(`expected a comma or ${closer}`);
  }

  private member(depth: number): Failure | undefined {
    if (this.peek() !== '"') return this.broken('expected a key in straight double quotes');
    const start = this.at;
    const failure = this.string();
    if (failure) return failure;
    if (depth === 1) this.keys.add(String(JSON.parse(this.bytes.toString('utf8', start, this.at))));
    return this.take(':') ? this.value(depth) : this.broken('expected a colon');
  }

  private string(): Failure | undefined {
    for (let byte = this.bytes[++this.at]; byte !== undefined; byte = this.bytes[++this.at]) {
      if (byte === QUOTE) {
        this.at++;
        return undefined;
      }
      if (byte === 0x0a || byte === 0x0d) return this.broken('the line ends inside a string');
      if (byte < 0x20) return this.broken('a string holds a tab or control character that is not escaped');
      if (byte === BACKSLASH) {
        const ahead = this.bytes.toString('latin1', this.at, this.at + LONGEST_ESCAPE);
        if (ESCAPE.test(ahead)) this.at++;
        else return ahead.length < LONGEST_ESCAPE ? UNFINISHED : this.broken('a backslash starts no valid escape');
      }
    }
    return UNFINISHED;
  }

  private literal(): Failure | undefined {
    let end = this.at;
    while (LITERAL_CHARACTER.test(String.fromCharCode(this.bytes[end] ?? 0))) end++;
    if (end === this.bytes.length) return UNFINISHED;
    if (!LITERAL.test(this.bytes.toString('latin1', this.at, end))) return this.broken('expected a value');
    this.at = end;
    return undefined;
  }

  /** Moves to the next character that is not white space. */
  private peek(): string | undefined {
    let byte = this.bytes[this.at];
    while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = this.bytes[++this.at];
    return byte === undefined ? undefined : String.fromCharCode(byte);
  }

  private take(character: string): boolean {
    const found = this.peek() === character;
    if (found) this.at++;
    return found;
  }

  private broken(problem: string): Failure {
    return this.at < this.bytes.length ? { status: 'broken', at: this.at, problem } : UNFINISHED;
  }
}
