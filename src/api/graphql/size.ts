// The limits on an operation's size. They come before validation, which takes the square of the time on some.
import { type DocumentNode, GraphQLError, Kind, Lexer, parse, type SelectionSetNode, Source, TokenKind } from 'graphql';
import { LRUCache } from 'lru-cache';
import { InvalidInput } from '../../base/errors.js';
import { checkDepth } from '../../base/json.js';
import { LIMITS } from '../../base/limits.js';

interface Size {
  depth: number;
  fields: number;
  aliases: number;
  /** How often each name is selected at the top. */
  names: Map<string, number>;
}

const OPENING = new Set([TokenKind.BRACE_L, TokenKind.BRACKET_L]);
const CLOSING = new Set([TokenKind.BRACE_R, TokenKind.BRACKET_R]);
/** Those that passed, since clients send the same few again and again. */
const passed = new LRUCache<string, true>({ maxSize: 1_000_000, sizeCalculation: (_, query) => query.length + 100 });

function check(amount: number, limit: number, says: (amount: number) => string): void {
  if (amount > limit) throw new InvalidInput(`The operation ${says(amount)}; the limit is ${limit}.`);
}

/** The parser would overflow the stack. */
function checkBrackets(query: string): void {
  const lexer = new Lexer(new Source(query));
  for (let [depth, tokens] = [0, 1]; lexer.advance().kind !== TokenKind.EOF; tokens += 1) {
    depth += Number(OPENING.has(lexer.token.kind)) - Number(CLOSING.has(lexer.token.kind));
    check(depth, LIMITS.jsonDepth, () => 'has too many levels of brackets');
    check(tokens, LIMITS.queryTokens, () => 'has too many tokens');
  }
}

/** With fragments expanded, since a few lines of them can double each other. */
function checkSelections({ definitions }: DocumentNode): void {
  const fragments = definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  check(fragments.length, LIMITS.queryFragments, (amount) => `has ${amount} fragments`);
  const sets = new Map(fragments.map(({ name, selectionSet }) => [name.value, selectionSet]));
  const sizes = new Map<SelectionSetNode | undefined, Size>();
  const measure = (set: SelectionSetNode | undefined): Size => {
    const total = sizes.get(set) ?? { depth: 0, fields: 0, aliases: 0, names: new Map<string, number>() };
    if (sizes.has(set)) return total;
    // Validation reports a cycle.
    sizes.set(set, { ...total, names: new Map() });
    for (const selection of set?.selections ?? []) {
      const inner = measure(
        selection.kind === Kind.FRAGMENT_SPREAD ? sets.get(selection.name.value) : selection.selectionSet,
      );
      const field = selection.kind === Kind.FIELD ? selection : undefined;
      total.depth = Math.max(total.depth, inner.depth + Number(Boolean(field)));
      total.fields += inner.fields + Number(Boolean(field));
      total.aliases += inner.aliases + Number(Boolean(field?.alias));
      for (const [name, times] of field ? new Map([[(field.alias ?? field.name).value, 1]]) : inner.names) {
        total.names.set(name, (total.names.get(name) ?? 0) + times);
        check(total.names.get(name) ?? 0, LIMITS.queryRepeats, () => `selects ${name} too often in one place`);
      }
      check(total.fields, LIMITS.queryFields, () => 'has too many fields');
    }
    sizes.set(set, total);
    return total;
  };
  const whole = definitions.flatMap((definition) => ('selectionSet' in definition ? [definition] : []));
  const isOperation = ({ kind }: { kind: Kind }): boolean => kind === Kind.OPERATION_DEFINITION;
  for (const { selectionSet } of whole) {
    const { depth, aliases } = measure(selectionSet);
    check(depth, LIMITS.queryDepth, (amount) => `is ${amount} fields deep`);
    check(aliases, LIMITS.queryAliases, (amount) => `has ${amount} aliases`);
  }
  const fields = whole.filter(isOperation).reduce((sum, { selectionSet }) => sum + measure(selectionSet).fields, 0);
  check(fields, LIMITS.queryFields, () => 'has too many fields');
}

/** What is malformed is left for the parser to report. */
export function checkSize(query: unknown, variables: unknown): void {
  checkDepth(variables);
  if (typeof query !== 'string' || passed.get(query)) return;
  try {
    checkBrackets(query);
    checkSelections(parse(query, { noLocation: true }));
    passed.set(query, true);
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
  }
}
