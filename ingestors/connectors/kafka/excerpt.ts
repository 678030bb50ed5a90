// The part of a refused message that is safe to store for an admin to look at.
import { InvalidInput } from '../../../src/base/errors.js';
import { checkDepth, parseJson } from '../../../src/base/json.js';
import { redact, redactText } from '../../../src/model/facts/redaction/index.js';
import { CREDENTIAL_WORDS } from '../../../src/model/facts/secret-text.js';
import { stripLiterals } from '../../../src/model/facts/sql-literals.js';
import { textOf } from './read-message.js';

export const EXCERPT_LENGTH = 16_384;

/** Secrets and SQL are found by their place in JSON. Other text is kept only up to where one might begin. */
const RISKY = new RegExp(
  String.raw`facets|env|value|sql|query|jaas|keyfile|auth|azure|${CREDENTIAL_WORDS}|://[^\s/"']*$|[^\P{Cc}\s]`,
  'iu',
);

function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InvalidInput) return undefined;
    throw error;
  }
}

function cleanJson(text: string, stripsLiterals: boolean): string {
  const value = parseJson(text);
  checkDepth(value);
  // A string may be a whole event, encoded twice or put in an envelope.
  return JSON.stringify(redact(stripsLiterals ? stripLiterals(value) : value), (_, member: unknown) =>
    typeof member === 'string' && /^\s*["[{]/.test(member) ? cleanText(member) : member,
  );
}

function cut(text: string, length: number): string {
  return length >= 0 && length < text.length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

function cleanText(text: string): string {
  const clean = redactText(text, 'values');
  return cut(clean, clean.search(RISKY));
}

/** The start of the message, without secrets. Null if it is not text. */
export function excerptOf(value: Uint8Array, stripsLiterals: boolean = false): string | null {
  const text = unlessInvalid(() => textOf(value));
  if (text === undefined) return null;
  // JSON that is cut short is plain text to whoever looks for secrets in it later.
  return redactText(cut(unlessInvalid(() => cleanJson(text, stripsLiterals)) ?? cleanText(text), EXCERPT_LENGTH));
}
