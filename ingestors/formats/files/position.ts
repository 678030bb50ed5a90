const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

/** A place in a UTF-8 text, counted as editors count it, whichever line ends the text has. */
export class Position {
  offset = 0;
  line = 1;
  column = 1;
  /** True while only white space has been passed on this line. */
  startsLine = true;
  private previous = 0;

  advance(bytes: Buffer, start: number, end: number): this {
    for (let at = start; at < end; at++) {
      const byte = bytes[at] ?? 0;
      if (byte === LINE_FEED || byte === CARRIAGE_RETURN) {
        if (byte === CARRIAGE_RETURN || this.previous !== CARRIAGE_RETURN) this.line++;
        this.column = 1;
        this.startsLine = true;
      } else if (!continuesCharacter(byte)) {
        this.column++;
        this.startsLine &&= byte <= 0x20;
      }
      this.previous = byte;
    }
    this.offset += end - start;
    return this;
  }

  copy(): Position {
    return Object.assign(new Position(), this);
  }

  /** `12`, or `12:345` where the line alone would not say which record is meant. */
  toString(): string {
    return this.startsLine ? `${this.line}` : `${this.line}:${this.column}`;
  }
}

function continuesCharacter(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}
