// Turns hook SQL with unrendered Jinja into statements that the SQL parser can read, and lists those it cannot.
import { unique } from '../../../../src/base/collections.js';
import { partNames } from '../../../sql/analysis/catalog.js';
import { statementsOf } from '../../../sql/splitting/index.js';
import type { Dialect } from '../../../sql/syntax/dialects.js';
import { isHarmless, onlyDefines } from '../../../sql/syntax/statement-kinds.js';
import type { Token } from '../../../sql/syntax/tokens.js';
import { nameFrom, type Statement, sourceOf } from '../../../sql/syntax/words.js';
import { spelled } from '../../jobs/copies.js';
import type { Unknowns } from '../jinja/unknowns.js';
import { PLACEHOLDER, textOf, type Unknown } from '../jinja/values.js';
import { compactSql, withoutFilters, withoutLastSemicolon } from '../sql-text.js';

export interface Repaired {
  /** Statements that the SQL parser can read, without their semicolons. */
  statements: string[];
  /** One of the statements reads a table whose name is not known. */
  hidesSource: boolean;
  /**
   * Statements whose target has a placeholder. `targets` are the tables that match the known part of its name, if any.
   */
  unresolved: { sql: string; targets?: string[] }[];
}

const MARK = /jinja_hole_(\d+)_/gi;
/** The SQL parser takes a statement with this text for a template, and gives blind edges from all that it reads. */
const TEMPLATE = '{{ unrendered }}';
const NAMES_TARGET = /^(?:INTO|UPDATE|TABLE|VIEW|EXISTS|ONLY)$/;
export const CREATES_ROUTINE =
  /^CREATE (?:OR (?:REPLACE|ALTER) )?(?:(?:TEMP|TEMPORARY|SECURE|TABLE) )*(?:FUNCTION|PROCEDURE|MACRO) (?:IF NOT EXISTS )?/;
const WRITING = /\b(?:insert|update|merge|copy|call|rename|create\s+(?:\w+\s+){0,3}(?:table|view))\b(?!\s*,|\s+on\b)/i;
const READS_CATALOG = /\b(?:pg_\w+|information_schema|svv_\w+)\b|^\s*show\b/i;

const hasMark = (text: string): boolean => /jinja_hole_/i.test(text);

const sqlOf = (tokens: readonly Token[]): string => sourceOf(tokens).trim();

export class HookRepairer {
  /** `tables` are the names of the warehouse's tables. */
  constructor(
    private readonly unknowns: Unknowns,
    private readonly dialect: Dialect,
    private readonly tables: readonly string[],
  ) {}

  repair(scripts: readonly string[]): Repaired {
    const repaired: Repaired = { statements: [], hidesSource: false, unresolved: [] };
    for (const script of scripts) this.add(script.replace(PLACEHOLDER, 'jinja_hole_$1_'), repaired);
    return repaired;
  }

  private unknownsIn(text: string): Unknown[] {
    return this.unknowns.within(text.replace(MARK, '\uE000$1\uE001'));
  }

  private add(script: string, repaired: Repaired): void {
    for (const statement of statementsOf(script, this.dialect)) {
      const [first, ...rest] = statement.tokens;
      if (!first || !/^jinja_hole_/i.test(first.text)) this.addStatement(statement, repaired);
      else {
        const unknowns = this.unknownsIn(first.text).filter((unknown) => !writesNothing(unknown));
        if (unknowns.length > 0) {
          repaired.unresolved.push({ sql: unknowns.flatMap(({ traits }) => traits.queries ?? []).join('\n') });
        }
        this.add(sqlOf(rest), repaired);
      }
    }
  }

  private addStatement(statement: Statement, repaired: Repaired): void {
    const { tokens, outline } = statement;
    const sql = sqlOf(statement.tokens);
    const isUnrendered = tokens.some(({ word, text }) => word !== "'" && hasMark(text));
    const isRoutine = CREATES_ROUTINE.test(outline) || /^(?:DO|CREATE (?:\S+ ){0,3}(?:TRIGGER|RULE)) /.test(outline);
    const movesNothing =
      isHarmless(statement) || (onlyDefines(statement) && !/ (?:RENAME|USING|GENERATED) /.test(outline));
    if (isUnrendered && movesNothing && !isRoutine) return;
    const place = isUnrendered && !isRoutine ? this.unknownTargetOf(statement) : undefined;
    if (place) return this.addToEachTarget(statement, place, repaired);

    const isData = / VALUES /.test(outline) && !/ SELECT /.test(outline);
    const inValues = hasMark(withoutFilters(sql).replace(/'[^']*'/g, ''));
    const filled = tokens
      .map((token, at) => {
        // A placeholder in a quoted name or a table name would be mistaken for a real name or a constant.
        const isName =
          token.word === '"' || (token.word !== "'" && /^(?:FROM|JOIN|\.)$/.test(tokens[at - 1]?.word ?? ''));
        return isName && !isRoutine && hasMark(token.text)
          ? ` ${TEMPLATE}`
          : this.filled(token, isData || !inValues, isRoutine);
      })
      .join('');
    repaired.hidesSource ||= /\b(?:from|join|using) \S* ?\{\{ unrendered/i.test(compactSql(filled));
    repaired.statements.push(filled.trim());
  }

  /** Fills the placeholders in a token. A query's result becomes that query, and run metadata becomes a constant. */
  private filled({ source, word, text }: Token, isValue: boolean, isRoutine: boolean): string {
    return source.replace(MARK, (mark) => {
      const { isRunMetadata, queries = [] } = this.unknownsIn(mark)[0]?.traits ?? {};
      const isLiteral = word === "'" && source.endsWith("'");
      const isWhole = text.toLowerCase() === mark.toLowerCase();
      if (!text.includes(mark) || (isRunMetadata && (isWhole || word === "'"))) return '0';
      if (isRoutine) return 'unrendered_jinja';
      const results = queries
        .map((query) => `(${withoutLastSemicolon(query).replace(PLACEHOLDER, '0')}\n)`)
        .join(' || ');
      if (isLiteral) return results ? `' || ${results} || '` : '0';
      return isValue && isWhole ? results || '0' : TEMPLATE;
    });
  }

  /** The indexes of the first and last token of the statement's target, if that name has a placeholder. */
  private unknownTargetOf({ tokens }: Statement): [from: number, to: number] | undefined {
    const at = tokens.findIndex(
      ({ word }, index) => NAMES_TARGET.test(word) && partNames(nameFrom(tokens, index + 1)).some(hasMark),
    );
    const isLastPart = (end: number): boolean => end > at && (end - at) % 2 === 1 && tokens[end + 1]?.type !== 'DOT';
    return at < 0 ? undefined : [at + 1, tokens.findIndex((_, end) => isLastPart(end))];
  }

  private addToEachTarget(statement: Statement, [from, to]: [number, number], repaired: Repaired): void {
    const name = partNames(nameFrom(statement.tokens, from)).join('.');
    const unknowns = this.unknownsIn(name);
    const pieces = name
      .split(/jinja_hole_\d+_/i)
      .map((piece) => piece.replace(/[^\p{L}\p{N}_]/gu, (one) => `\\u{${one.codePointAt(0)?.toString(16)}}`));
    const pattern = new RegExp(String.raw`(?:^|\.)${unique(pieces).length > 5 ? '.*' : pieces.join('.*')}$`, 'iu');
    const targets = /[^.]/.test(name.replace(MARK, ''))
      ? this.tables.filter((table) => pattern.test(table))
      : undefined;
    if (!targets || !unknowns.every(({ traits }) => traits.isRunMetadata)) {
      repaired.unresolved.push({ sql: sqlOf(statement.tokens), targets });
      return;
    }
    // The name depends only on the run, as when it has the date in it, so every table that matches it is a target.
    const guessed = name.replace(MARK, (mark) => textOf(this.unknownsIn(mark)[0]?.traits.guess?.value) || mark);
    const names = targets.map((table) => spelled(table, this.dialect.name));
    if (names.length === 0 && hasMark(guessed)) repaired.unresolved.push({ sql: sqlOf(statement.tokens), targets });
    const around = [statement.tokens.slice(0, from), statement.tokens.slice(to + 1)].map(sqlOf);
    for (const one of names.length > 0 || hasMark(guessed) ? names : [guessed]) {
      this.add(around.join(` ${one} `), repaired);
    }
  }
}

/** Whether a placeholder can write nothing: it is run metadata, or SQL such as grants that a catalog query produces. */
function writesNothing({ traits: { isRunMetadata, queries = [] } }: Unknown): boolean {
  return (
    isRunMetadata || (queries.length > 0 && queries.every((query) => READS_CATALOG.test(query) && !WRITING.test(query)))
  );
}
