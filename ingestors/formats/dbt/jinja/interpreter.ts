// Runs Jinja's statements.
import { type Evaluator, Scope } from './evaluate.js';
import type { Expression } from './expressions.js';
import { itemOf } from './operators.js';
import { BLOCK, type Macro, type Statement, type Template } from './template.js';
import { Unrenderable } from './tokens.js';
import { guessOf } from './unknowns.js';
import { type Callable, fromJson, itemsOf, textOf, Unknown, type Value } from './values.js';

/** Thrown by dbt's `return` to leave a macro. */
export class Returned extends Error {
  constructor(readonly value: Value) {
    super('return was called outside a macro');
  }
}

const DEEPEST_CALL = 100;

export class Interpreter {
  private depth = 0;
  private jump: 'break' | 'continue' | undefined;

  /** A loop over unknown items runs once. With `hidesLoops`, its whole output becomes one placeholder. */
  constructor(
    readonly evaluator: Evaluator,
    private readonly hidesLoops: boolean,
  ) {}

  render(template: Template, scope: Scope): string {
    let text = '';
    for (const statement of template) if (!this.jump) text += this.run(statement, scope) ?? '';
    return this.evaluator.limited(text);
  }

  callable({ parameters, body }: Macro, outer: Scope): Callable {
    return (args, given) => {
      const [scope, keywords] = [outer.inner(), new Map<Value, Value>(given)];
      for (const [at, { name, value }] of parameters.entries()) {
        const key = name ?? (value.type === 'name' ? value.name : '');
        const fallback = (): Value => name && this.evaluator.evaluate(value, scope);
        scope.values.set(key, at < args.length ? args[at] : keywords.has(key) ? keywords.get(key) : fallback());
        keywords.delete(key);
      }
      if (keywords.delete('caller')) scope.values.set('caller', given.get('caller'));
      scope.values.set('varargs', args.slice(parameters.length)).set('kwargs', keywords);
      try {
        if (++this.depth > DEEPEST_CALL) throw new Unrenderable('its macros call each other too deeply');
        return this.render(body, scope);
      } catch (error) {
        if (error instanceof Returned) return error.value;
        throw error;
      } finally {
        this.depth--;
      }
    };
  }

  private run(statement: Statement, scope: Scope): string | undefined {
    const { evaluator } = this;
    switch (statement.type) {
      case 'text':
        return statement.text;
      case 'output':
        return textOf(evaluator.evaluate(statement.value, scope));
      case 'do':
        return void evaluator.evaluate(statement.value, scope);
      case 'if':
        return this.render(
          evaluator.holds(evaluator.evaluate(statement.test, scope)) ? statement.body : statement.otherwise,
          scope,
        );
      case 'for':
        return this.loop(statement, scope);
      case 'set':
        this.assign(statement.target, this.valueOf(statement, scope), scope);
        return undefined;
      case 'filter':
        return textOf(this.valueOf(statement, scope));
      case 'macro':
        return void scope.values.set(statement.name, this.callable(statement, scope));
      case 'call':
        return textOf(
          evaluator.call(statement.call, scope, new Map([['caller', this.callable(statement.caller, scope)]])),
        );
      case 'with':
        return this.render(statement.body, scope.inner());
      default:
        this.jump = statement.type;
        return undefined;
    }
  }

  private valueOf({ value, body }: { value: Expression; body?: Template }, scope: Scope): Value {
    const inner = new Scope((name) => (body && name === BLOCK ? this.render(body, scope.inner()) : scope.get(name)));
    return this.evaluator.evaluate(value, inner);
  }

  private assign(target: Expression, value: Value, scope: Scope): void {
    const { evaluator } = this;
    if (target.type === 'name') scope.values.set(target.name, value);
    else if (target.type === 'list') {
      for (const [at, part] of target.items.entries()) {
        const item = evaluator.unknowns.apply('[]', [value, at], ([whole]) => itemOf(whole, at));
        this.assign(part, item, scope);
      }
    } else {
      const [holder, key] =
        target.type === 'operator' ? target.operands.map((part) => evaluator.evaluate(part, scope)) : [];
      if (!(holder instanceof Map)) throw new Unrenderable('it assigns to what is no namespace');
      holder.set(key, value);
    }
  }

  private loop({ target, items, test, body, otherwise }: Statement & { type: 'for' }, scope: Scope): string {
    const { evaluator } = this;
    const whole = guessOf(evaluator.evaluate(items, scope));
    const all = whole instanceof Unknown ? [evaluator.unknowns.from('item', [whole])] : itemsOf(whole);
    const scopes = all
      .map((item) => {
        const inner = scope.inner();
        this.assign(target, item, inner);
        return inner;
      })
      .filter((inner) => !test || evaluator.holds(evaluator.evaluate(test, inner)));
    let text = '';
    for (const [at, inner] of scopes.entries()) {
      const { length } = scopes;
      const place = { index: at + 1, index0: at, revindex: length - at };
      inner.values.set('loop', fromJson({ ...place, first: at === 0, last: at === length - 1, length }));
      text += this.render(body, inner);
      const isBroken = this.jump === 'break';
      this.jump = undefined;
      if (isBroken) break;
    }
    if (whole instanceof Unknown && this.hidesLoops && text.trim()) {
      return textOf(evaluator.unknowns.from('for', [whole, text]));
    }
    return scopes.length > 0 ? text : this.render(otherwise, scope);
  }
}
