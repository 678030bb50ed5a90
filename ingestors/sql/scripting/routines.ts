// The functions and procedures whose definitions are known, and what their headers say.
import { getOrAdd } from '../../../src/base/collections.js';
import type { SqlRoutine } from '../../../src/model/facts/sql.js';
import { type Catalog, endsAlike, partNames } from '../analysis/catalog.js';
import { statementsOf } from '../splitting/index.js';
import { bodyPlace, type Header, headerAt, isSql, languageIn } from '../splitting/routine-headers.js';
import type { Dialect } from '../syntax/dialects.js';
import { closing, outlineOf, splitAtCommas, type Token } from '../syntax/tokens.js';
import { type Identifier, identifier, lastPart, split } from '../syntax/tree.js';
import {
  inside,
  isName,
  joined,
  leavesOf,
  nameEnd,
  nameFrom,
  outermost,
  type Statement,
  statementOf,
  unwrapped,
  wordAt,
} from '../syntax/words.js';

export interface Parameter {
  /** Empty for a parameter that has only a position. */
  name: string;
  type: Token[];
  isInput: boolean;
  isOutput: boolean;
  variadic: boolean;
  defaultValue?: Token[];
}

export interface Routine {
  kind: Header['kind'];
  /** The routine's name, with as many parts as are known. */
  name: Identifier[];
  statement: Statement;
  /** The tokens after the parameters, without the body. */
  options: Token[];
  parameters: Parameter[];
  /** Absent if the body is in another language or defined elsewhere. */
  body?: Statement[];
  /** The body is plain SQL, whose last statement gives the result. */
  isQuery: boolean;
}

const MODES = /^(?:IN|OUT|INOUT|VARIADIC)$/;
const QUERY = /^(?:SELECT|WITH|FROM|VALUES|TABLE|INSERT|UPDATE|DELETE|MERGE|BEGIN|DECLARE|<<) /;

function parameterOf(all: Token[]): Parameter {
  const assigned = outermost(all, /^(?:DEFAULT|=|:=)$/);
  const modes = all.filter(
    ({ word }, at) =>
      (at < 3 && at < assigned && MODES.test(word)) || (at === all.length - 1 && at > 1 && /^OUT(?:PUT)?$/.test(word)),
  );
  const has = (word: string): boolean => modes.some((mode) => mode.word === word);
  const [first, ...type] = all.slice(0, assigned).filter((token) => !modes.includes(token));
  // In T-SQL an output parameter also takes a value.
  const isOut = has('OUT') && !has('IN') && !first?.text.startsWith('@');
  return {
    name: isName(first) && !/^[.([]$/.test(wordAt(type, 0)) ? (first?.text ?? '') : '',
    type,
    isInput: !isOut,
    isOutput: has('OUT') || has('INOUT') || has('OUTPUT'),
    variadic: has('VARIADIC'),
    defaultValue: assigned < all.length ? all.slice(assigned + 1).filter((token) => !modes.includes(token)) : undefined,
  };
}

/** Splits a list of names and types at its commas, but not at those inside `STRUCT<…>`. */
export function typedItems(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = [];
  let depth = 0;
  for (const piece of tokens.length > 0 ? splitAtCommas(tokens) : []) {
    if (depth > 0) items.at(-1)?.push(...joined(',', piece));
    else items.push(piece);
    piece.forEach(({ word }, at) => {
      if (word === '<' && /^(?:STRUCT|ARRAY|MAP|TABLE)$/.test(wordAt(piece, at - 1))) depth++;
      else if (word === '>' || word === '>>') depth = Math.max(0, depth - word.length);
    });
  }
  return items;
}

/** Makes `RETURN value` the body of a function that is defined by one expression. */
const returning = (value: Token[]): Statement[] => [statementOf(joined('RETURN', value))];

function bodyOf(statement: Statement, header: Header, dialect: Dialect): Statement[] | undefined {
  const { block, tokens } = statement;
  const body = block?.clauses[0]?.body;
  if (!body) {
    const place = isSql(languageIn(tokens)) ? bodyPlace(tokens, header, dialect) : undefined;
    if (place?.form !== 'value') return undefined;
    const start = place.at + Number(wordAt(tokens, place.at) === 'TABLE');
    return returning(tokens.slice(start, outermost(tokens, /^OPTIONS$/, place.at)));
  }
  const [only, ...others] = body;
  const isQuotedFunction = header.kind === 'FUNCTION' && block.quoted && dialect.name === 'snowflake';
  const isValue = isQuotedFunction && only && !only.block && others.length === 0 && !QUERY.test(only.outline);
  return isValue ? returning(unwrapped(only.tokens)) : body;
}

const read = new WeakMap<Statement, Omit<Routine, 'name'> & { written: Identifier[] }>();

/** The routine that a statement defines, if it does. */
export function routineOf(
  statement: Statement,
  dialect: Dialect,
  qualify: (name: Identifier[]) => Identifier[],
): Routine | undefined {
  const header = /^(?:CREATE|ALTER) /.test(statement.outline) ? headerAt(statement.tokens, 0) : undefined;
  if (!header || (statement.outline.startsWith('ALTER ') && !statement.block)) return undefined;
  let found = read.get(statement);
  if (!found) {
    const { block } = statement;
    const tokens = block ? [...(block.clauses[0]?.head.tokens ?? []), ...block.tail] : statement.tokens;
    const start = nameEnd(tokens, header.name);
    const isListed = wordAt(tokens, start) === '(';
    // T-SQL needs no parentheses around the parameters of a procedure.
    const end = isListed
      ? closing(tokens, start) + 1
      : wordAt(tokens, start).startsWith('@')
        ? Math.min(outermost(tokens, /^(?:WITH|FOR)$/, start), tokens.length - 1)
        : start;
    const body = bodyOf(statement, header, dialect);
    found = {
      kind: header.kind,
      written: nameFrom(tokens, header.name),
      statement,
      options: tokens.slice(end),
      parameters: typedItems(isListed ? inside(tokens, start) : tokens.slice(start, end)).map(parameterOf),
      body,
      isQuery:
        header.kind === 'FUNCTION' &&
        !leavesOf(body ?? []).some(({ outline }) => outline.startsWith('RETURN ')) &&
        languageIn(tokens) !== 'PLPGSQL',
    };
    read.set(statement, found);
  }
  return { ...found, name: qualify(found.written) };
}

function signatureOf({ name, parameters }: Routine): string {
  const types = parameters.filter(({ isInput }) => isInput).map(({ type }) => outlineOf(type));
  return [partNames(name).join('.').toLowerCase(), ...types].join();
}

export class Routines {
  private readonly byName = new Map<string, Routine[]>();
  private readonly unread = new Map<string, SqlRoutine[]>();

  /** The routines of `outer` apply unless one here has the same name and parameter types. */
  constructor(
    private readonly dialect: Dialect,
    given: readonly SqlRoutine[] = [],
    private readonly outer?: Routines,
  ) {
    for (const routine of given) {
      getOrAdd(this.unread, lastPart(split(identifier(routine.name))), () => []).push(routine);
    }
  }

  /** Adds a routine, and replaces any with the same name and parameter types. */
  add(routine: Routine): void {
    if (routine.kind === 'TRIGGER' || routine.kind === 'RULE') return;
    const others = this.own(lastPart(routine.name)).filter((other) => signatureOf(other) !== signatureOf(routine));
    this.byName.set(lastPart(routine.name), [...others, routine]);
  }

  /** All routines whose unqualified name, in lower case, is `last`. */
  named(last: string): Routine[] {
    const [own, outer] = [this.own(last), this.outer?.named(last) ?? []];
    return [...own, ...outer.filter((each) => !own.some((mine) => signatureOf(mine) === signatureOf(each)))];
  }

  /** The routines that a call may mean. Types are not tracked, so overloads are told apart only by argument count. */
  find(name: readonly Identifier[], count: number | undefined, catalog: Catalog): Routine[] {
    const all = this.named(lastPart(name));
    if (all.length === 0) return all;
    const { schema, path = [] } = catalog.defaults;
    const schemas = name.length === 1 ? [...path, ...(schema ? [schema] : [])] : [];
    const names = schemas.length > 0 ? schemas.map((each) => [each, ...name]) : [name];
    const fits = ({ parameters }: Routine): boolean =>
      count === undefined || count <= parameters.length || parameters.some(({ variadic }) => variadic);
    const matching = (full: readonly Identifier[]): Routine[] =>
      all.filter((routine) => fits(routine) && endsAlike(partNames(routine.name), partNames(catalog.qualify(full))));
    const alike = names.map(matching).find(({ length }) => length > 0) ?? [];
    const exact = alike.filter(
      ({ parameters }) =>
        parameters.filter(({ isInput, defaultValue }) => isInput && !defaultValue).length <=
        (count ?? Number.POSITIVE_INFINITY),
    );
    return exact.length > 0 ? exact : alike;
  }

  /** The routines of this set with that name. A definition given as text is parsed when its name is first looked up. */
  private own(last: string): Routine[] {
    const given = this.unread.get(last);
    if (given) {
      this.unread.delete(last);
      const routines = given.flatMap(({ name, definition }) =>
        statementsOf(definition, this.dialect).flatMap(
          (statement) => routineOf(statement, this.dialect, () => split(identifier(name, true))) ?? [],
        ),
      );
      this.byName.set(last, routines);
    }
    return this.byName.get(last) ?? [];
  }
}
