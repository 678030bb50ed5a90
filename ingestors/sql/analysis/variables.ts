// The variables that a statement can see: those of its blocks and its routine, and those of the session.
import { getOrAdd, unique } from '../../../src/base/collections.js';
import type { Token } from '../syntax/tokens.js';
import { type Contents, isSingle, valueOf } from './contents.js';
import type { LocalTable } from './local-tables.js';
import { columnsNamed, flowOf, isColumn, isOpen, sameName, type Value } from './relation.js';

export interface Variable extends LocalTable {
  /** A `row` has fields, a `table` can be read in FROM, and a `result` is Snowflake's RESULTSET. */
  kind?: 'row' | 'table' | 'result';
  /** The names of the fields, where its type gives them. */
  fields?: string[];
  /** A cursor's query is read when it is opened. */
  cursor?: { parameters: string[]; query: Token[] };
  /** Set on a trigger's NEW, and called whenever the row or one of its fields is assigned. */
  onAssign?: (field: string | undefined) => void;
  /** In a query of Snowflake Scripting, the name means this variable only after a colon, and otherwise a column. */
  needsColon?: boolean;
  /** The scope that declared the variable. Other scopes may have it under an alias. */
  scope?: Names;
}

type Names = Map<string, Variable>;

export class Variables {
  readonly session: Names = new Map();
  private scopes: Names[] = [];

  get isInBlock(): boolean {
    return this.scopes.length > 0;
  }

  has(name: string): boolean {
    return this.find(name) !== undefined;
  }

  find(name: string): Variable | undefined {
    if (this.scopes.length === 0 && this.session.size === 0) return undefined;
    const key = name.toLowerCase();
    const found = (this.scopes.findLast((scope) => scope.has(key)) ?? this.session).get(key);
    const [label, own] = found || !key.includes('.') ? [] : key.split('.');
    // The label of a block may stand before a variable of that block.
    return own === undefined ? found : this.scopes.findLast((scope) => scope.has(`<<${label}`))?.get(own);
  }

  /** Finds a variable in the innermost block only. */
  findOwn(name: string): Variable | undefined {
    return (this.scopes.at(-1) ?? this.session).get(name.toLowerCase());
  }

  /** Makes a name mean a variable until its block ends. */
  declare(name: string, variable: Variable = {}): Variable {
    const scope = this.scopes.at(-1) ?? this.session;
    variable.scope ??= scope;
    variable.isShared ??= scope === this.session;
    const old = scope.get(name.toLowerCase());
    if (old?.scope === scope && old !== variable) old.ended = true;
    scope.set(name.toLowerCase(), variable);
    return variable;
  }

  /** Finds a variable, or else creates it in the session. */
  named(name: string): Variable {
    return this.find(name) ?? getOrAdd(this.session, name.toLowerCase(), () => ({ isShared: true }));
  }

  inBlock<T>(work: () => T): T {
    return this.within([...this.scopes, new Map()], work);
  }

  /** A routine does not see the variables of its caller. */
  inRoutine<T>(work: () => T): T {
    return this.within([new Map()], work);
  }

  private within<T>(scopes: Names[], work: () => T): T {
    const outer = this.scopes;
    this.scopes = scopes;
    try {
      return work();
    } finally {
      this.scopes = outer;
      for (const variable of scopes.at(-1)?.values() ?? []) variable.ended = variable.scope === scopes.at(-1);
    }
  }
}

/** The value of a variable. A record whose fields no schema lists gets those that the statement refers to. */
export function valueIn(contents: Contents, name: string, tokens: readonly Token[]): Value {
  if (isSingle(contents)) return valueOf(contents);
  const [flow, fields, rest] = [flowOf(contents.items), contents.items.filter(isColumn), contents.items.find(isOpen)];
  if (!rest) return { flow, fields, built: true };
  const asked = tokens.filter((_, at) => tokens[at - 1]?.word === '.' && sameName(tokens[at - 2]?.text ?? '', name));
  const isWhole = tokens.filter(({ text }) => sameName(text, name)).length > asked.length;
  if (isWhole || asked.some(({ word }) => word === '*')) return { flow };
  const unlisted = unique(asked.map(({ text }) => text)).filter(
    (field) => columnsNamed(contents.items, field).length === 0,
  );
  return { flow, fields: [...fields, ...unlisted.map((field) => ({ ...rest.find(field), name: field }))] };
}

/** Whether the bare name of a variable means a column in this statement. */
export function isHidden({ needsColon }: Variable, tokens: readonly Token[]): boolean {
  return !!needsColon && tokens.some(({ word }, at) => word === 'FROM' && tokens[at - 3]?.word !== 'EXTRACT');
}
