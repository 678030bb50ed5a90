// Works out the type of each expression, and notes the operations that may not accept their operands.
import type { TypeProblem } from '../../../src/model/facts/sql.js';
import { UNKNOWN_TYPE } from '../../../src/model/schemas/types.js';
import { type DataType, typeText } from '../syntax/data-types.js';
import type { Dialect } from '../syntax/dialects.js';
import { type Body, bare, calledName, isQuery, kindOf, membersOf, type Node, nodesIn } from '../syntax/tree.js';
import {
  describeFamily,
  familyOf,
  fits,
  groupOf,
  isCommon,
  isUnknown,
  isUntyped,
  literalType,
  NULL,
  UNKNOWN,
  widest,
} from './families.js';
import { CHOOSES, COMPARES, fixedResultOf, hasSignature, resultOf } from './signatures.js';

/** The kinds of node whose value is that of a column or of another node. */
const PASSES_ON = /^(?:column|dot|alias|var|identifier|named_argument|window_function|within_group|filter)$/;
const SYMBOLS = new Map(
  Object.entries({
    eq: '=',
    neq: '<>',
    lt: '<',
    lte: '<=',
    gt: '>',
    gte: '>=',
    add: '+',
    sub: '-',
    mul: '*',
    div: '/',
    '||': '||',
  }),
);
const LARGEST_INTEGER = 2 ** 31 - 1;

function typeOfLiteral({ literal_type: kind, value }: Body<'literal'>): string {
  // A triple-quoted string comes with its kind of quote.
  if (kind === 'triple_quoted_string') return literalType(value[0]);
  if (kind.endsWith('string')) return literalType(value);
  if (kind !== 'number') return kind;
  return /\D/.test(value) ? 'decimal' : Number(value) > LARGEST_INTEGER ? 'bigint' : 'integer';
}

export class TypeChecker {
  private readonly types = new Map<Node, string>();
  private readonly found = new Map<string, TypeProblem>();

  constructor(private readonly dialect: Dialect) {}

  get problems(): TypeProblem[] {
    return [...this.found.values()];
  }

  /** The type of a node whose operands have been given already. `own` is the type of the value that it passes on. */
  typeOf(wrapped: Node, own: string | undefined): string {
    const node = bare(wrapped);
    const type = PASSES_ON.test(kindOf(node)) || isQuery(node) ? (own ?? UNKNOWN) : this.infer(node);
    this.types.set(node, type);
    return type;
  }

  /** The type of values that must be alike, such as the sides of a UNION. */
  common(operation: string, types: readonly (string | undefined)[]): string {
    const families = types.map((type) => familyOf(type ?? UNKNOWN));
    const family = widest(families);
    if (family === undefined || isUnknown(family)) this.report(operation, families);
    return family ?? families.find(isUnknown) ?? UNKNOWN;
  }

  condition(node: Node): void {
    const [family = UNKNOWN] = this.familiesOf(node);
    if (!fits(family, 'boolean')) this.report('A condition', [family]);
  }

  /** Checks a value that is written to a column. Anything is converted to text, and any number to another. */
  assign(column: string, wanted: string = UNKNOWN, type: string = UNKNOWN): void {
    const [target, family] = [familyOf(wanted), familyOf(type)];
    if (target === 'text' || (!isUnknown(family) && fits(family, groupOf(target)))) return;
    this.report(`The ${describeFamily(target)} column ${column}`, [family], isCommon(target));
  }

  /** Notes what no engine accepts, whatever the types. */
  refuse(message: string): void {
    this.found.set(message, { message, isCertain: true });
  }

  /** Only PostgreSQL is known to refuse what has no form here. Other engines may convert the operands. */
  private report(operation: string, families: readonly string[], isKnown: boolean = true): void {
    const isCertain = isKnown && this.dialect.name === 'postgresql' && families.every(isCommon);
    const operands = [...new Set(families.map(describeFamily))].join(' and ');
    const message = `${operation} ${isCertain ? 'does not' : 'may not'} take ${operands}.`;
    this.found.set(message, { message, isCertain });
  }

  /** Parts that are no values, such as the `day` of a date function, were never given and are left out. */
  private familiesOf(tree: unknown): string[] {
    return nodesIn(tree).flatMap((node) => {
      const type = this.types.get(bare(node));
      return type === undefined ? [] : familyOf(type);
    });
  }

  private infer(node: Node): string {
    if ('null' in node) return NULL;
    if ('boolean' in node) return 'boolean';
    if ('literal' in node) return typeOfLiteral(node.literal);
    if ('cast' in node) return this.cast(node.cast);
    if ('try_cast' in node) return this.spell(node.try_cast.to);
    if ('safe_cast' in node) return this.spell(node.safe_cast.to);
    if ('case' in node) return this.choice(node.case);
    const { filter, order_by: _, ...members } = membersOf(node);
    for (const condition of nodesIn(filter)) this.condition(condition);
    // The parser has one name for the operator and for the function, which unlike it takes any types.
    const written = 'concat' in node ? '||' : calledName(node);
    const names = [kindOf(node), written].map((name) => name.replaceAll('_', ''));
    return this.call(written, 'concat' in node ? [written] : names, this.familiesOf(members));
  }

  private call(written: string, names: readonly string[], families: readonly string[]): string {
    const operation = SYMBOLS.has(written) ? `The operator ${SYMBOLS.get(written)}` : written;
    if (names.some((name) => CHOOSES.test(name))) return this.common(operation, families);
    if (names.some((name) => COMPARES.test(name))) {
      this.common(operation, families);
      return 'boolean';
    }
    const name = names.find((one) => hasSignature(one, families.length));
    // Arrays and JSON have a `||` of their own, which reads a string as one of them.
    const isOverloaded = name === '||' && !families.includes('text') && !families.every(isCommon);
    const result = name && !isOverloaded && resultOf(name, families);
    if (result) return result;
    if (!families.every(isUntyped)) this.report(operation, families, name !== undefined);
    return (
      (name && fixedResultOf(name, families.length)) ?? `${UNKNOWN}${written}(${families.map(describeFamily).join()})`
    );
  }

  private choice({ operand, whens, else_: otherwise }: Body<'case'>): string {
    const tests = whens.map(([when]) => when);
    if (operand) this.common('CASE', this.familiesOf([operand, tests]));
    else for (const test of tests) this.condition(test);
    return this.common('CASE', this.familiesOf([whens.map(([, then]) => then), otherwise]));
  }

  private spell(type: DataType): string {
    // PostgreSQL's plain FLOAT is a double, where other engines' is a real.
    return (type.data_type === 'float' && !type.real_spelling ? 'double' : typeText(type, this.dialect)) ?? UNKNOWN;
  }

  private cast({ this: operand, to }: Body<'cast'>): string {
    const type = this.spell(to);
    const [[from = NULL], target] = [this.familiesOf(operand), familyOf(type)];
    const isFlag = [from, target].sort().join() === 'boolean,integer';
    const isSure = target === 'text' || isUntyped(from) || isFlag || groupOf(from) === groupOf(target);
    // Whether text can be read as another type depends on the rows.
    if (!isSure) this.report(`A cast to ${target}`, [from], from !== 'text' && isCommon(target));
    return type;
  }
}

/** The type that a table's column gets from a value. */
export function storedType(type: string = UNKNOWN): string {
  return isUntyped(type) ? 'text' : type;
}

/** The type of a value that is read from a column. */
export function typeOfColumn(type: string | undefined): string | undefined {
  return type === UNKNOWN_TYPE ? undefined : type;
}
