// Cuts a Jinja template into text and tags, and a tag into words.

/** Thrown for a template that is invalid, uses unsupported Jinja, or passes a limit. */
export class Unrenderable extends Error {}

export interface Word {
  kind: 'name' | 'number' | 'string' | 'symbol';
  text: string;
}

export type Piece = { kind: 'text'; text: string } | { kind: 'output' | 'statement'; words: Word[] };

const OPENING = /\{([{%#])([-+]?)/g;
const RAW = /\s*raw\s*(-?)%\}/y;
const END_OF_RAW = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
const SPACE = /\s*/y;
const CLOSING = { '{': /(-?)\}\}/y, '%': /([-+]?)%\}/y };
const WORDS: [Word['kind'], RegExp][] = [
  ['name', /[\p{L}_][\p{L}\p{N}_]*/uy],
  ['number', /(?<=\.)\d+|\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?/iy],
  ['string', /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  ['symbol', /\*\*|\/\/|[=!<>]=|[-+*/%~|.,:=<>()[\]{}]/y],
];
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', '\\': '\\', "'": "'", '"': '"' };

class Lexer {
  readonly pieces: Piece[] = [];
  private at = 0;

  constructor(private readonly source: string) {
    for (let tag = this.take(OPENING); tag; tag = this.take(OPENING)) {
      const [, sort, control] = tag.match;
      this.addText(tag.before, control);
      if (sort === '#') this.close(this.expect(/([-+]?)#\}/g).match[1]);
      else if (sort === '{' || !this.readRaw()) this.readTag(sort === '{' ? '{' : '%');
    }
    this.addText(source.slice(this.at));
  }

  private take(pattern: RegExp): { before: string; match: RegExpExecArray } | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.source);
    if (!match) return undefined;
    const before = this.source.slice(this.at, match.index);
    this.at = pattern.lastIndex;
    return { before, match };
  }

  private expect(pattern: RegExp): { before: string; match: RegExpExecArray } {
    const found = this.take(pattern);
    if (!found) throw new Unrenderable('a tag never ends');
    return found;
  }

  private addText(text: string, control?: string): void {
    this.pieces.push({ kind: 'text', text: control === '-' ? text.trimEnd() : text });
  }

  private close(control: string | undefined): void {
    if (control === '-') this.take(SPACE);
  }

  private readRaw(): boolean {
    const raw = this.take(RAW);
    if (!raw) return false;
    this.close(raw.match[1]);
    const { before, match } = this.expect(END_OF_RAW);
    this.addText(before, match[1]);
    this.close(match[2]);
    return true;
  }

  private readTag(sort: keyof typeof CLOSING): void {
    const words: Word[] = [];
    // The braces of a dictionary do not end the tag.
    for (let depth = 0; ; ) {
      this.take(SPACE);
      const end = depth === 0 ? this.take(CLOSING[sort]) : undefined;
      if (end) {
        this.pieces.push({ kind: sort === '{' ? 'output' : 'statement', words });
        return this.close(end.match[1]);
      }
      const word = this.readWord();
      if (word.kind === 'symbol') depth += Number(word.text === '{') - Number(word.text === '}');
      words.push(word);
    }
  }

  private readWord(): Word {
    for (const [kind, pattern] of WORDS) {
      const text = this.take(pattern)?.match[0];
      if (text === undefined) continue;
      if (kind !== 'string') return { kind, text };
      return { kind, text: text.slice(1, -1).replace(/\\(.)/gs, (all, next: string) => ESCAPES[next] ?? all) };
    }
    throw new Unrenderable('a tag is not valid Jinja');
  }
}

export function piecesOf(source: string): Piece[] {
  return new Lexer(source.replace(/\r\n?/g, '\n')).pieces;
}
