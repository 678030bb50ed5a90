import { isAscii } from 'node:buffer';
import { InvalidInput } from './errors.js';

/** `1 column`, `1,400 columns`. */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first few, and how many more there are. */
export function listed(items: readonly string[], most: number = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** `COLUMN_REMOVED` as `column removed`. */
export function words(enumValue: string): string {
  return enumValue.toLowerCase().replaceAll('_', ' ');
}

const MARKED_ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** UTF-8, or UTF-16 with a byte order mark as Windows PowerShell writes it. `what` names the bytes in an error. */
export function decodeText(bytes: Buffer, what: string): string {
  if (isAscii(bytes)) return bytes.toString('latin1');
  const encoding = MARKED_ENCODINGS[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new InvalidInput(`${what} is not valid ${encoding.toUpperCase()}.`);
  }
}
