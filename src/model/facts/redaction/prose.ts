// Redacts Headwater's own commands and changes. Most of their texts are names, and only a few are free text.
import { isObject } from '../../../base/json.js';
import { redactText } from './index.js';

const PROSE_KEYS = new Set(['reason', 'description', 'message', 'summary']);

/** Copies only what changes. `isProse` says that every text in the value is free text. */
export function redactProse<T>(value: T, isProse: boolean = false): T {
  if (typeof value === 'string') return isProse ? (redactText(value) as T) : value;
  if (typeof value !== 'object' || value === null) return value;
  // A finding's message is made of names, and must equal the message that its rule gives the next time.
  if (isObject(value) && value.command === 'findingsRecord') return value;
  const entries = Object.entries(value as object).map(([key, member]: [string, unknown]): [string, unknown] => {
    // The message for SQL that could not be parsed is an error, which may quote that SQL.
    if (key === 'message' && typeof member === 'string' && isObject(value) && value.kind === 'UNPARSED') {
      return [key, redactText(member, 'values')];
    }
    const isTerms = key === 'terms' && isObject(member);
    return [key, redactProse(member, isProse || isTerms || (PROSE_KEYS.has(key) && typeof member === 'string'))];
  });
  if (entries.every(([key, member]) => member === value[key as keyof T])) return value;
  return (Array.isArray(value) ? entries.map(([, member]) => member) : Object.fromEntries(entries)) as T;
}
