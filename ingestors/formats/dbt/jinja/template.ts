// Reads Jinja's statements into a tree.
import { type Argument, type Expression, ExpressionReader } from './expressions.js';
import { type Piece, piecesOf, Unrenderable } from './tokens.js';

export interface Macro {
  type: 'macro';
  name: string;
  /** A parameter with a default has `name` and `value`. One without has only a `value`, which is its name. */
  parameters: Argument[];
  body: Template;
}

export type Statement =
  | Macro
  | { type: 'text'; text: string }
  | { type: 'output' | 'do'; value: Expression }
  | { type: 'if'; test: Expression; body: Template; otherwise: Template }
  | { type: 'for'; target: Expression; items: Expression; test?: Expression; body: Template; otherwise: Template }
  | { type: 'set'; target: Expression; value: Expression; body?: Template }
  | { type: 'filter'; value: Expression; body: Template }
  | { type: 'call'; call: Expression & { type: 'call' }; caller: Macro }
  | { type: 'with'; body: Template }
  | { type: 'break' | 'continue' };

export type Template = Statement[];

/** The name under which the text of a `set` or `filter` block reaches its filters. No template can spell it. */
export const BLOCK = ' block';

class TemplateReader {
  private at = 0;

  constructor(private readonly pieces: readonly Piece[]) {}

  /** Reads statements up to the tag that starts with one of `ends`, or to the end of the template. */
  until(...ends: string[]): [body: Template, end: string, rest: ExpressionReader] {
    const body: Template = [];
    for (let piece = this.pieces[this.at++]; piece; piece = this.pieces[this.at++]) {
      if (piece.kind === 'text') {
        body.push({ type: 'text', text: piece.text });
        continue;
      }
      const tag = new ExpressionReader(piece.words);
      const keyword = piece.kind === 'statement' ? tag.name() : undefined;
      if (keyword && ends.includes(keyword)) return [body, keyword, tag];
      body.push(keyword ? this.statement(keyword, tag) : { type: 'output', value: tag.tuple() });
      tag.take(':');
      if (!tag.isDone) throw new Unrenderable('a tag has words left over');
    }
    if (ends.length > 0) throw new Unrenderable(`it lacks an ${ends.at(-1)}`);
    return [body, '', new ExpressionReader([])];
  }

  private statement(keyword: string, tag: ExpressionReader): Statement {
    switch (keyword) {
      case 'if':
        return this.conditional(tag);
      case 'for':
        return this.loop(tag);
      case 'set':
        return this.assignment(tag);
      case 'do':
        return { type: 'do', value: tag.tuple() };
      case 'macro':
        return { type: 'macro', name: tag.name(), parameters: parametersIn(tag), body: this.until('endmacro')[0] };
      case 'call':
        return this.call(tag);
      case 'filter':
        return { type: 'filter', value: filtersIn(tag, true), body: this.until('endfilter')[0] };
      case 'with':
        return this.scope(tag);
      case 'break':
      case 'continue':
        return { type: keyword };
      default:
        throw new Unrenderable(`the tag ${keyword} is not known`);
    }
  }

  private conditional(tag: ExpressionReader): Statement {
    const test = tag.tuple();
    const [body, end, rest] = this.until('elif', 'else', 'endif');
    const otherwise = end === 'elif' ? [this.conditional(rest)] : end === 'else' ? this.until('endif')[0] : [];
    return { type: 'if', test, body, otherwise };
  }

  private loop(tag: ExpressionReader): Statement {
    const isWrapped = tag.take('(');
    const target = tag.tuple(() => ({ type: 'name', name: tag.name() }));
    if (isWrapped) tag.expect(')');
    tag.expect('in');
    const items = tag.tuple(() => tag.or());
    const test = tag.take('if') ? tag.expression() : undefined;
    const [body, end] = this.until('else', 'endfor');
    return { type: 'for', target, items, test, body, otherwise: end === 'else' ? this.until('endfor')[0] : [] };
  }

  private assignment(tag: ExpressionReader): Statement {
    const target: Expression = tag.sees('|', 1) ? { type: 'name', name: tag.name() } : tag.tuple();
    if (tag.take('=')) return { type: 'set', target, value: tag.tuple() };
    return { type: 'set', target, value: filtersIn(tag, false), body: this.until('endset')[0] };
  }

  private call(tag: ExpressionReader): Statement {
    const [parameters, call] = [parametersIn(tag), tag.expression()];
    if (call.type !== 'call') throw new Unrenderable('a call block calls nothing');
    const [body] = this.until('endcall');
    return { type: 'call', call, caller: { type: 'macro', name: 'caller', parameters, body } };
  }

  private scope(tag: ExpressionReader): Statement {
    const settings: Template = [];
    for (; !tag.isDone; tag.take(',')) {
      const target: Expression = { type: 'name', name: tag.name() };
      tag.expect('=');
      settings.push({ type: 'set', target, value: tag.expression() });
    }
    return { type: 'with', body: [...settings, ...this.until('endwith')[0]] };
  }
}

function parametersIn(tag: ExpressionReader): Argument[] {
  return tag.take('(') ? tag.arguments() : [];
}

function filtersIn(tag: ExpressionReader, startsWithOne: boolean): Expression {
  let value: Expression = { type: 'name', name: BLOCK };
  if (startsWithOne) value = tag.filter(value);
  while (tag.take('|')) value = tag.filter(value);
  return value;
}

export function templateOf(source: string): Template {
  return new TemplateReader(piecesOf(source)).until()[0];
}
