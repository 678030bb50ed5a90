const [LINE_FEED, CARRIAGE_RETURN, SPACE] = [10, 13, 32];

/** A place in a UTF-8 text, counted as editors count it, whichever line ends the text has. */
export class Position {
  offset = 0;
  line = 1;
  column = 1;
  /** True while only white space has been passed on this line. */
  startsLine = true;
  private previous = 0;

  advance(bytes: Buffer, start: number, end: number): void {
    for (let at = start; at < end; at++) {
      const byte = bytes[at] ?? 0;
      const continuesCharacter = (byte & 0xc0) === 0x80;
      if (byte === LINE_FEED || byte === CARRIAGE_RETURN) {
        if (byte === CARRIAGE_RETURN || this.previous !== CARRIAGE_RETURN) this.line++;
        this.column = 1;
        this.startsLine = true;
      } else if (!continuesCharacter) {
        this.column++;
        this.startsLine &&= byte <= SPACE;
      }
      this.previous = byte;
    }
    this.offset += end - start;
  }

  /** `12`, or `12:345` where the line alone would not say which record is meant. */
  toString(): string {
    return this.startsLine ? `${this.line}` : `${this.line}:${this.column}`;
  }
}
