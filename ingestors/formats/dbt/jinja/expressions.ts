// Reads Jinja's expressions, with the precedence that Jinja2's parser gives them.
import { Unrenderable, type Word } from './tokens.js';

export interface Argument {
  /** A keyword, or `*` or `**` for a list or dictionary that is spread. */
  name?: string;
  value: Expression;
}

export type Expression =
  | { type: 'literal'; value: string | number | boolean | null }
  | { type: 'name'; name: string }
  | { type: 'list' | 'dict'; items: Expression[] }
  | { type: 'operator'; operator: string; operands: Expression[] }
  | { type: 'and' | 'or'; left: Expression; right: Expression }
  | { type: 'choice'; test: Expression; yes: Expression; no?: Expression }
  | { type: 'call'; callee: Expression; args: Argument[] }
  | { type: 'filter' | 'test'; name: string; args: Argument[] };

const NONE: Expression = { type: 'literal', value: null };
const CONSTANTS = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
/** The operators by precedence, from the loosest to the tightest. */
const ARITHMETIC = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];

const operation = (operator: string, ...operands: Expression[]): Expression => ({
  type: 'operator',
  operator,
  operands,
});

export class ExpressionReader {
  private at = 0;

  constructor(private readonly words: readonly Word[]) {}

  get isDone(): boolean {
    return this.at >= this.words.length;
  }

  /** Whether a keyword or symbol comes next, or `ahead` words later. */
  sees(text: string, ahead: number = 0): boolean {
    const word = this.words[this.at + ahead];
    return word?.text === text && word.kind !== 'string';
  }

  take(...texts: string[]): string | undefined {
    const found = texts.find((text) => this.sees(text));
    if (found) this.at++;
    return found;
  }

  expect(text: string): void {
    if (!this.take(text)) throw new Unrenderable(`a tag lacks its ${text}`);
  }

  name(): string {
    const word = this.words[this.at++];
    if (word?.kind !== 'name') throw new Unrenderable('a tag lacks a name');
    return word.text;
  }

  /** One expression, or several that make a tuple. */
  tuple(read: () => Expression = () => this.expression()): Expression {
    const first = read();
    if (!this.sees(',')) return first;
    const items = [first];
    while (this.take(',') && !this.isDone && !this.sees(')')) items.push(read());
    return { type: 'list', items };
  }

  expression(): Expression {
    let yes = this.or();
    while (this.take('if')) {
      yes = { type: 'choice', yes, test: this.or(), no: this.take('else') ? this.expression() : undefined };
    }
    return yes;
  }

  or(): Expression {
    let left = this.and();
    while (this.take('or')) left = { type: 'or', left, right: this.and() };
    return left;
  }

  /** Reads the arguments of a call whose opening parenthesis has been consumed. */
  arguments(): Argument[] {
    return this.items(')', (): Argument => {
      const spread = this.take('*', '**');
      if (spread || !this.sees('=', 1)) return { name: spread, value: this.expression() };
      const name = this.name();
      this.expect('=');
      return { name, value: this.expression() };
    });
  }

  filter(value: Expression): Expression {
    const name = this.name();
    return { type: 'filter', name, args: [{ value }, ...(this.take('(') ? this.arguments() : [])] };
  }

  private items<T>(end: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.take(end)) {
      items.push(read());
      if (!this.sees(end)) this.expect(',');
    }
    return items;
  }

  private and(): Expression {
    let left = this.not();
    while (this.take('and')) left = { type: 'and', left, right: this.not() };
    return left;
  }

  private not(): Expression {
    return this.take('not') ? operation('not', this.not()) : this.comparison();
  }

  private comparison(): Expression {
    let [left, all]: [Expression, Expression | undefined] = [this.arithmetic(0), undefined];
    for (;;) {
      const isNegated = this.sees('in', 1) && this.take('not');
      const operator = this.take('==', '!=', '<', '<=', '>', '>=', 'in');
      if (!operator) return all ?? left;
      const right = this.arithmetic(0);
      const one = isNegated ? operation('not', operation(operator, left, right)) : operation(operator, left, right);
      [left, all] = [right, all ? { type: 'and', left: all, right: one } : one];
    }
  }

  private arithmetic(level: number): Expression {
    const operators = ARITHMETIC[level];
    if (!operators) return this.filtered(this.unary());
    let left = this.arithmetic(level + 1);
    for (let operator = this.take(...operators); operator; operator = this.take(...operators)) {
      left = operation(operator, left, this.arithmetic(level + 1));
    }
    return left;
  }

  private unary(): Expression {
    const sign = this.take('-', '+');
    return sign ? operation(sign, { type: 'literal', value: 0 }, this.unary()) : this.postfix(this.primary());
  }

  private filtered(value: Expression): Expression {
    if (this.take('|')) return this.filtered(this.filter(value));
    if (!this.take('is')) return value;
    const [isNegated, name] = [this.take('not'), this.name()];
    const next = this.words[this.at];
    const isBare =
      next && (next.kind === 'symbol' ? /^[[{]$/.test(next.text) : !/^(?:else|or|and|if)$/.test(next.text));
    const args = this.take('(') ? this.arguments() : isBare ? [{ value: this.postfix(this.primary()) }] : [];
    const test: Expression = { type: 'test', name, args: [{ value }, ...args] };
    return this.filtered(isNegated ? operation('not', test) : test);
  }

  private postfix(value: Expression): Expression {
    if (this.take('(')) return this.postfix({ type: 'call', callee: value, args: this.arguments() });
    if (this.take('.')) {
      const key = this.words[this.at]?.kind === 'number' ? this.primary() : { ...NONE, value: this.name() };
      return this.postfix(operation('.', value, key));
    }
    if (!this.take('[')) return value;
    const bound = (): Expression => (this.sees(':') || this.sees(']') ? NONE : this.expression());
    const bounds = [bound()];
    while (this.take(':')) bounds.push(bound());
    this.expect(']');
    return this.postfix(operation(bounds.length > 1 ? '[:]' : '[]', value, ...bounds));
  }

  private primary(): Expression {
    if (this.take('[')) return { type: 'list', items: this.items(']', () => this.expression()) };
    if (this.take('{')) return { type: 'dict', items: this.items('}', () => this.pair()) };
    if (this.take('(')) {
      const inner: Expression = this.sees(')') ? { type: 'list', items: [] } : this.tuple();
      this.expect(')');
      return inner;
    }
    const word = this.words[this.at++];
    if (!word || word.kind === 'symbol') throw new Unrenderable('a tag lacks a value');
    if (word.kind === 'number') return { type: 'literal', value: Number(word.text.replaceAll('_', '')) };
    if (word.kind === 'name') {
      const value = CONSTANTS.get(word.text);
      return value === undefined ? { type: 'name', name: word.text } : { type: 'literal', value };
    }
    let { text } = word;
    while (this.words[this.at]?.kind === 'string') text += this.words[this.at++]?.text;
    return { type: 'literal', value: text };
  }

  private pair(): Expression {
    const key = this.expression();
    this.expect(':');
    return { type: 'list', items: [key, this.expression()] };
  }
}
