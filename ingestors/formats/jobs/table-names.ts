// Finds the names of known tables in text that cannot be parsed.
import { groupBy, unique } from '../../../src/base/collections.js';
import { lastPartOf } from './scripts.js';

const PART = String.raw`(?:"[^"]+"|\x60[^\x60]+\x60|[\p{L}\p{N}_$]+)`;
const NAME = new RegExp(String.raw`${PART}(?:\.${PART})*`, 'gu');
const CALL_WITH_STRINGS = /\b(?:call|perform|select|exec|execute)\s+[\w."`]+\s*\(((?:'[^']*'|[^'()])*)\)/gi;

export function stringsIn(sql: string): string[] {
  return [...sql.matchAll(/'((?:[^']|'')*)'/g)].map(([, text = '']) => text);
}

export class TableNames {
  private readonly byLastPart: Map<string, string[]>;

  constructor(readonly all: readonly string[]) {
    this.byLastPart = groupBy(all, lastPartOf);
  }

  /** The known tables that the texts name. A name with no schema may mean any table of that name. */
  in(...texts: string[]): string[] {
    const names = texts
      .flatMap((text) => text.match(NAME) ?? [])
      .map((name) => name.replace(/["`]/g, '').toLowerCase());
    const meant = (name: string): string[] =>
      (this.byLastPart.get(lastPartOf(name)) ?? []).filter((table) => `.${table}`.toLowerCase().endsWith(`.${name}`));
    return unique(names.flatMap(meant));
  }

  /** For each call whose string arguments name several tables, those tables. */
  passedIn(sql: string): string[][] {
    return [...sql.matchAll(CALL_WITH_STRINGS)].flatMap(([call, args = '']) => {
      const names = stringsIn(args).filter((text) => /^[\w."`]+$/.test(text) && this.in(text).length > 0);
      return unique(names).length > 1 && !/^\w+\s+(?:format|concat)\b/i.test(call) ? [this.in(...names)] : [];
    });
  }
}
