// The patterns by which SQL chooses columns by name.
const MOST_REPEATS = 4;

export function likePattern(text: string): string {
  const source = text.replace(/%+|_|[^\p{L}\p{N}]/gu, (part) =>
    part.startsWith('%') ? '.*' : part === '_' ? '.' : `\\u{${part.codePointAt(0)?.toString(16)}}`,
  );
  return `^${source}$`;
}

/** Returns undefined for a pattern that JavaScript refuses, or that could take very long to match. */
export function regexOf(text: string, ignoreCase: boolean = false): RegExp | undefined {
  const source = text.replace(/^\(\?i\)/, '');
  if (/\)[*+{]/.test(source) || (source.match(/[*+]|\{\d*,/g)?.length ?? 0) > MOST_REPEATS) return undefined;
  try {
    return new RegExp(source, ignoreCase || source !== text ? 'iu' : 'u');
  } catch {
    return undefined;
  }
}
