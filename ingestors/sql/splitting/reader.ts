// Groups tokens into statements, blocks, branches and loops. Even in invalid SQL, no token is lost.
import { type Dialect, isTsql } from '../syntax/dialects.js';
import { closing, type Token } from '../syntax/tokens.js';
import { type Clause, isName, type Statement, statementOf, wordAt } from '../syntax/words.js';
import { goLength, isLabel, tsqlEnd } from './tsql.js';

const TRANSACTION =
  /^(?:;|TRAN|TRANSACTION|WORK|ISOLATION|READ|DEFERRED|IMMEDIATE|EXCLUSIVE|DISTRIBUTED|DIALOG|CONVERSATION|)$/;
const CONDITION = /^(?:SQLSTATE|VALUE|'|NOT|FOUND|,)$/;
const MOST_DEPTH = 200;

export class StatementReader {
  at = 0;
  private depth = 0;
  private readonly isTsql: boolean;

  /** With `sections`, one DECLARE opens a list of declarations. `other` reads the statements that define routines. */
  constructor(
    readonly tokens: readonly Token[],
    readonly dialect: Dialect,
    private readonly sections: boolean,
    private readonly other: (reader: StatementReader) => Statement | undefined,
  ) {
    this.isTsql = isTsql(dialect);
  }

  word(ahead: number = 0): string {
    return wordAt(this.tokens, this.at + ahead);
  }

  all(): Statement[] {
    const statements = this.list(() => false);
    while (this.at < this.tokens.length) {
      this.at += goLength(this.tokens, this.at);
      for (const statement of this.list(() => false)) statements.push(statement);
    }
    return statements;
  }

  /** Reads statements until `ends` returns true or the batch ends. */
  list(ends: () => boolean, declares: boolean = false): Statement[] {
    const statements: Statement[] = [];
    while (this.hasMore() && !ends()) statements.push(declares ? this.declaration() : this.statement());
    return statements;
  }

  /** The next statement, if the batch has one. */
  one(): Statement[] {
    return this.hasMore() ? [this.statement()] : [];
  }

  /** Consumes and returns the tokens before index `end`. */
  take(end: number): Token[] {
    const taken = this.tokens.slice(this.at, end);
    this.at += taken.length;
    return taken;
  }

  /** The index past the statement that starts here, assuming that it is no block. */
  end(): number {
    if (this.isTsql) return tsqlEnd(this.tokens, this.at);
    let end = this.at;
    while (end < this.tokens.length && wordAt(this.tokens, end) !== ';') end++;
    return end;
  }

  /** Builds the block statement that began at index `start` and ends here. */
  blockStatement(start: number, clauses: Clause[], tail: Token[] = [], quoted?: boolean): Statement {
    const outline = clauses[0]?.head.outline ?? '';
    let end = this.at;
    while (end > start && wordAt(this.tokens, end - 1) === ';') end--;
    return { tokens: this.tokens.slice(start, end), outline, block: { clauses, tail, quoted } };
  }

  private hasMore(): boolean {
    while (this.word() === ';') this.at++;
    return this.at < this.tokens.length && !(this.isTsql && goLength(this.tokens, this.at) > 0);
  }

  private until(words: RegExp): Statement[] {
    return this.list(() => words.test(this.word()) && !/^(?::=|=|\.)$/.test(this.word(1)));
  }

  private head(end: number): Statement {
    return statementOf(this.take(end));
  }

  private declaration(): Statement {
    return { ...this.head(this.end()), declares: true };
  }

  private statement(): Statement {
    // Deeper blocks are left as loose statements, which cannot be parsed and so are gaps.
    if (this.depth >= MOST_DEPTH) return this.head(this.end());
    this.depth++;
    const statement = this.other(this) ?? (this.isTsql ? this.tsqlBlock() : this.block()) ?? this.head(this.end());
    this.depth--;
    return statement;
  }

  /** The index past the first of some words in this statement that is in no parentheses and no CASE. */
  private past(words: RegExp, start: number): number | undefined {
    let nesting = 0;
    for (let at = start; at < this.tokens.length; at++) {
      const word = wordAt(this.tokens, at);
      if (word === ';') break;
      if (wordAt(this.tokens, at - 1) === '.' && isName(this.tokens[at]) && wordAt(this.tokens, at - 2) !== '.') {
        continue;
      }
      if (nesting === 0 && words.test(word)) return at + 1;
      if (word === '(' || word === 'CASE') nesting++;
      else if (word === ')' || word === 'END') nesting--;
    }
    return undefined;
  }

  private tail(): Token[] {
    if (this.word() !== 'END') return [];
    if (this.isTsql) return this.take(this.at + (/^(?:TRY|CATCH)$/.test(this.word(1)) ? 2 : 1));
    const named = this.at + (/^(?:IF|LOOP|WHILE|REPEAT|FOR|CASE)$/.test(this.word(1)) ? 2 : 1);
    const hasLabel = isName(this.tokens[named]) && /^;?$/.test(wordAt(this.tokens, named + 1));
    return this.take(hasLabel ? named + 1 : named);
  }

  private opensBlock(at: number): boolean {
    const next = wordAt(this.tokens, at + 1);
    if (wordAt(this.tokens, at) !== 'BEGIN') return false;
    // In T-SQL a semicolon may follow the BEGIN of a block, and a transaction always says what it is.
    if (this.isTsql && next === ';') return true;
    return !TRANSACTION.test(next) && !(next === 'NAME' && isName(this.tokens[at + 2]));
  }

  private block(): Statement | undefined {
    const start = this.at;
    const first = start + (this.word() === '<<' && this.word(2) === '>>' ? 3 : isLabel(this.tokens, start) ? 2 : 0);
    const word = wordAt(this.tokens, first);
    if (this.opensBlock(first)) return this.scope(start);
    if (word === 'DECLARE' && this.sections) return this.scope(start, first + 1);
    if (word === 'DECLARE' && this.word(2) === 'HANDLER') return this.handler();
    if (word === 'IF' || word === 'CASE') return this.branches(first);
    const isBare = word === 'LOOP' || word === 'REPEAT';
    const opened = isBare ? first + 1 : /^(?:WHILE|FOR|FOREACH)$/.test(word) && this.past(/^(?:LOOP|DO)$/, first);
    if (!opened) return undefined;
    const clauses: Clause[] = [{ role: 'loop', head: this.head(opened), body: this.until(/^(?:END|UNTIL)$/) }];
    const ended = this.word() === 'UNTIL' && this.past(/^END$/, this.at);
    if (ended) clauses.push({ role: 'plain', head: this.head(ended - 1), body: [] });
    return this.blockStatement(start, clauses, this.tail());
  }

  /** Reads `[DECLARE …] BEGIN … [EXCEPTION …] END`. `declarations` is the index of the first declaration. */
  scope(start: number, declarations?: number): Statement {
    const clauses: Clause[] = [];
    if (declarations !== undefined) {
      const head = this.head(declarations);
      clauses.push({ role: 'plain', head, body: this.list(() => this.word() === 'BEGIN', true) });
    }
    const begun = this.past(/^BEGIN$/, this.at);
    if (begun === undefined) return this.blockStatement(start, clauses);
    const options = wordAt(this.tokens, begun) === 'NOT' ? 2 : Number(wordAt(this.tokens, begun) === 'ATOMIC');
    clauses.push({ role: 'plain', head: this.head(begun + options), body: this.until(/^(?:END|EXCEPTION)$/) });
    while (/^(?:EXCEPTION|WHEN)$/.test(this.word())) {
      const head = this.head(this.past(/^THEN$/, this.at) ?? this.at + 1);
      clauses.push({ role: 'handler', head, body: this.until(/^(?:END|WHEN)$/) });
    }
    return this.blockStatement(start, clauses, this.tail());
  }

  /** MySQL's `DECLARE … HANDLER FOR conditions statement`. */
  private handler(): Statement {
    const start = this.at;
    let end = start + 4;
    while (CONDITION.test(wordAt(this.tokens, end)) || /^(?:FOR|,)$/.test(wordAt(this.tokens, end - 1))) end++;
    return this.blockStatement(start, [{ role: 'handler', head: this.head(end), body: this.one() }]);
  }

  private branches(first: number): Statement | undefined {
    const [start, clauses]: [number, Clause[]] = [this.at, []];
    for (let end = this.past(/^THEN$/, first + 1); end !== undefined; ) {
      clauses.push({ role: 'branch', head: this.head(end), body: this.until(/^(?:END|ELSE|ELSE?IF|WHEN)$/) });
      if (this.word() === 'ELSE') end = this.at + 1;
      else end = /^(?:ELSE?IF|WHEN)$/.test(this.word()) ? this.past(/^THEN$/, this.at) : undefined;
    }
    return clauses.length > 0 ? this.blockStatement(start, clauses, this.tail()) : undefined;
  }

  private tsqlBlock(): Statement | undefined {
    const [start, word] = [this.at, this.word()];
    if (isLabel(this.tokens, start)) return this.head(start + 2);
    if (word === 'IF' || word === 'WHILE') return this.tsqlBranches(word === 'IF' ? 'branch' : 'loop');
    if (!this.opensBlock(start)) return undefined;
    const opened =
      this.word(1) === 'ATOMIC' ? closing(this.tokens, start + 3) + 1 : start + (this.word(1) === 'TRY' ? 2 : 1);
    const clauses: Clause[] = [{ role: 'plain', head: this.head(opened), body: this.until(/^END$/) }];
    if (`${this.word()} ${this.word(1)} ${this.word(2)} ${this.word(3)}` === 'END TRY BEGIN CATCH') {
      clauses.push({ role: 'handler', head: this.head(this.at + 4), body: this.until(/^END$/) });
    }
    return this.blockStatement(start, clauses, this.tail());
  }

  private tsqlBranches(role: 'branch' | 'loop'): Statement {
    const start = this.at;
    const clauses: Clause[] = [{ role, head: this.head(this.end()), body: this.one() }];
    // A chain of ELSE IF is read as one flat statement, so that a long chain does not pass the limit on depth.
    for (let chains = role === 'branch'; chains && this.hasMore() && this.word() === 'ELSE'; ) {
      chains = this.word(1) === 'IF';
      const end = chains ? tsqlEnd(this.tokens, this.at + 1) : this.at + 1;
      clauses.push({ role, head: this.head(end), body: this.one() });
    }
    return this.blockStatement(start, clauses);
  }
}
