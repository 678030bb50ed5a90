// Evaluates Jinja expressions, as far as their inputs are known.
import type { Argument, Expression } from './expressions.js';
import { FILTERS, TESTS } from './filters.js';
import { COMPARISONS, OPERATORS } from './operators.js';
import { Unrenderable } from './tokens.js';
import { guessOf, type Unknowns } from './unknowns.js';
import {
  hasPlaceholder,
  Instance,
  isTrue,
  itemsOf,
  type Keywords,
  lookUp,
  textOf,
  Unknown,
  type Value,
} from './values.js';

export class Scope {
  readonly values = new Map<string, Value>();

  constructor(readonly outer: (name: string) => Value) {}

  get(name: string): Value {
    return this.values.has(name) ? this.values.get(name) : this.outer(name);
  }

  inner(): Scope {
    return new Scope((name) => this.get(name));
  }
}

const MOST_STEPS = 200_000;
const LONGEST_TEXT = 2 ** 22;
/** These filters can be applied to text with placeholders, since they do the same whatever those stand for. */
const KEEP_PLACEHOLDERS =
  /^(?:d|default|string|lower|upper|trim|indent|replace|format|list|join|first|last|reverse|as_\w+|safe)$/;

export class Evaluator {
  private steps = 0;

  /** `choose` decides the outcome of a condition whose value is unknown. */
  constructor(
    readonly unknowns: Unknowns,
    private readonly choose: (condition: Unknown) => boolean,
  ) {}

  /** Counts one step against the limits on work and size, and returns the value unchanged. */
  limited<T extends Value>(value: T): T {
    const size = typeof value === 'string' || Array.isArray(value) ? value.length : 0;
    this.steps += 1 + size / 1000;
    if (this.steps > MOST_STEPS || size > LONGEST_TEXT) throw new Unrenderable('it takes too many steps');
    return value;
  }

  holds(value: Value): boolean {
    return value instanceof Unknown ? this.choose(value) : isTrue(value);
  }

  evaluate(expression: Expression, scope: Scope): Value {
    return this.limited(this.valueOf(expression, scope));
  }

  call({ callee, args }: Expression & { type: 'call' }, scope: Scope, more: Keywords = new Map()): Value {
    const target = this.evaluate(callee, scope);
    const [positional, keywords] = this.arguments(args, scope, more);
    if (typeof target === 'function') return target(positional, keywords);
    if (target instanceof Instance && target.call) return target.call(positional, keywords);
    const guessed = guessOf(target);
    if (typeof guessed === 'function') {
      return this.unknowns.apply('()', [target, ...positional], ([, ...given]) => guessed(given, keywords));
    }
    // A name that is not known here is a function of dbt's or of an adapter's.
    return this.unknowns.from(`${JSON.stringify(callee)}()`, [target, ...positional, ...keywords.values()]);
  }

  private valueOf(expression: Expression, scope: Scope): Value {
    const one = (part: Expression | undefined): Value => part && this.evaluate(part, scope);
    switch (expression.type) {
      case 'literal':
        return expression.value;
      case 'name':
        return scope.get(expression.name);
      case 'list':
        return expression.items.map(one);
      case 'dict':
        return new Map(expression.items.map(one) as [Value, Value][]);
      case 'and':
      case 'or': {
        const left = one(expression.left);
        return this.holds(left) === (expression.type === 'or') ? left : one(expression.right);
      }
      case 'choice':
        return one(this.holds(one(expression.test)) ? expression.yes : expression.no);
      case 'operator':
        return this.operate(expression.operator, expression.operands.map(one));
      case 'call':
        return this.call(expression, scope);
      default:
        return this.filter(expression, scope);
    }
  }

  private operate(operator: string, operands: Value[]): Value {
    const [first] = operands;
    if (operator === 'not') return !this.holds(first);
    const joinsText = operator === '~' || (operator === '+' && operands.some((one) => typeof one === 'string'));
    if (joinsText) return operands.map(textOf).join('');
    const looksInside = operator in COMPARISONS || operator === '[:]';
    if (looksInside && operands.some((one) => this.isPartlyKnown(one))) return this.unknowns.from(operator, operands);
    return this.unknowns.apply(operator, operands, (known) => OPERATORS[operator]?.(...known));
  }

  private isPartlyKnown(value: Value): boolean {
    return hasPlaceholder(value) || (Array.isArray(value) && this.unknowns.within(value).length > 0);
  }

  private filter({ type, name, args }: Expression & { type: 'filter' | 'test' }, scope: Scope): Value {
    const [inputs, keywords] = this.arguments(args, scope, new Map());
    const [filter, test] = type === 'filter' ? [lookUp(FILTERS, name)] : [undefined, lookUp(TESTS, name)];
    const isBlocked = filter && !KEEP_PLACEHOLDERS.test(name) && this.isPartlyKnown(inputs[0]);
    if (isBlocked || !(filter ?? test)) return this.unknowns.from(name, [...inputs, ...keywords.values()]);
    return this.unknowns.apply(`${name} ${textOf(new Map(keywords))}`, inputs, (known) =>
      filter ? filter([...known], keywords) : test?.(known[0], known[1]),
    );
  }

  private arguments(args: readonly Argument[], scope: Scope, keywords: Keywords): [Value[], Keywords] {
    const positional: Value[] = [];
    for (const { name, value: expression } of args) {
      const value = this.evaluate(expression, scope);
      if (name?.startsWith('*') && value instanceof Unknown) throw new Unrenderable('its arguments are not known');
      if (name === undefined) positional.push(value);
      else if (name === '*') positional.push(...itemsOf(value));
      else if (name !== '**') keywords.set(name, value);
      else if (value instanceof Map) for (const [key, item] of value) keywords.set(textOf(key), item);
    }
    return [positional, keywords];
  }
}
