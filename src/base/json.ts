import { InvalidInput, messageOf } from './errors.js';
import { LIMITS } from './limits.js';

export type JsonObject = { [key: string]: unknown };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path of keys, or undefined where the path leads nowhere. */
export function dig(value: unknown, ...path: string[]): unknown {
  return path.reduce((current, key) => (isObject(current) ? current[key] : undefined), value);
}

export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

const MAY_HOLD_ODD_NUMBER = /[:,[]\s*-?(?:\d{16}|NaN|Infinity|[\d.]+[eE]\+?\d{3})/;
const QUOTE_OR_NUMBER = /"|-?(?:NaN|Infinity|\d[\d.eE+-]*)/g;

function fitsDouble(token: string): boolean {
  if (/^-?\d+$/.test(token)) return Number.isSafeInteger(Number(token));
  return /\d/.test(token) && Math.abs(Number(token)) !== Number.POSITIVE_INFINITY;
}

/** The position of the quote that closes a string. A pattern would overflow the stack on one with millions of escapes. */
export function closingQuote(text: string, opening: number): number {
  for (let index = text.indexOf('"', opening + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let before = index - 1;
    while (text[before] === '\\') before -= 1;
    if ((index - before) % 2 === 1) return index;
  }
  return text.length;
}

function quoteOddNumbers(text: string): string {
  const tokens = new RegExp(QUOTE_OR_NUMBER);
  let quoted = '';
  let copied = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    if (match[0] === '"') {
      tokens.lastIndex = closingQuote(text, match.index) + 1;
    } else if (!fitsDouble(match[0])) {
      quoted += `${text.slice(copied, match.index)}"${match[0]}"`;
      copied = tokens.lastIndex;
    }
  }
  return quoted + text.slice(copied);
}

/** Call this before parsing, since a parsed value can take thirty times the memory of its text. */
export function checkValueCount(text: string): void {
  if (text.length < 2 * LIMITS.jsonValues) return;
  for (let [index, values] = [0, 0]; index < text.length; index += 1) {
    const character = text[index];
    if (character === '"') index = closingQuote(text, index);
    else if ((character === ',' || character === '{' || character === '[') && ++values > LIMITS.jsonValues) {
      throw new InvalidInput(`The body has more than the limit of ${LIMITS.jsonValues} JSON values.`);
    }
  }
}

/**
 * Parses a request body. Numbers that a double cannot hold (64-bit ids, Python's NaN) become strings of the same
 * characters, as RFC 8785 advises, so that no digit is lost.
 */
export function parseJson(text: string): unknown {
  const exact = MAY_HOLD_ODD_NUMBER.test(text) ? quoteOddNumbers(text) : text;
  try {
    return JSON.parse(exact);
  } catch (error) {
    throw new InvalidInput(`The body is not JSON: ${messageOf(error)}`, { cause: error });
  }
}

export function checkDepth(value: unknown, depth: number = 1): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > LIMITS.jsonDepth) throw new InvalidInput(`JSON is nested more than ${LIMITS.jsonDepth} levels deep.`);
  if (Array.isArray(value)) for (const item of value) checkDepth(item, depth + 1);
  else for (const key in value) checkDepth((value as JsonObject)[key], depth + 1);
}
