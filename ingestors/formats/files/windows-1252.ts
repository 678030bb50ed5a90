export const READ_AS_WINDOWS_1252 = 'this is not UTF-8, so it was read as Windows-1252';

// Western text has an accent here and there. A run of them is another script, or UTF-8 that has been damaged.
const OTHER_SCRIPT = /[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]|[\xc2\xc3][\x80-\xbf]/;

/** Converts Windows-1252, the Western default of Excel, to UTF-8. Undefined if the bytes look like another encoding. */
export function fromWindows1252(bytes: Buffer): Buffer | undefined {
  if (OTHER_SCRIPT.test(bytes.toString('latin1'))) return undefined;
  // Without `stream`, some releases of Node take this encoding for Latin-1, which lacks the euro and curly quotes.
  return Buffer.from(new TextDecoder('windows-1252').decode(bytes, { stream: true }));
}
