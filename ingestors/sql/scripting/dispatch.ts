// Passes a simple statement, one that is no block, to the handler for its kind.
import type { Defaults } from '../analysis/catalog.js';
import { PLACEHOLDER } from '../analysis/contents.js';
import type { Relation } from '../analysis/relation.js';
import { defaultsAfter } from '../analysis/session.js';
import type { StatementAnalyser } from '../statements/index.js';
import { Unsupported } from '../statements/write-builder.js';
import { indexAfter, isHarmless } from '../syntax/statement-kinds.js';
import { type Statement, statementOf, unwrapped } from '../syntax/words.js';
import { followAssignment, followSelectInto, followSet } from './assignments.js';
import { followCall } from './calls.js';
import { followJump } from './control.js';
import { followCursor } from './cursors.js';
import { followRemoval, followTable } from './ddl.js';
import { followDeclaration } from './declarations.js';
import { followDynamic } from './dynamic.js';
import { normalize } from './normalize.js';
import { followRenameOrSwap } from './renames-and-swaps.js';
import { followExtraOutput } from './returning.js';
import { followReturn } from './returns.js';
import { GIVEN, type Handler, type Runner } from './runner.js';
import { withoutOptions } from './write-options.js';

const OF_VARIABLES: Handler[] = [
  followDeclaration,
  followAssignment,
  followSet,
  followJump,
  followReturn,
  followCursor,
  followDynamic,
];
const OF_ROWS: Handler[] = [followCall, followSelectInto, followExtraOutput, followRenameOrSwap];
/** These prefixes, such as EXPLAIN ANALYZE, run the statement that follows them. */
const WRAPPER = /^(?:EXPLAIN (?:\( [^)]*\) |ANALY[SZ]E (?:VERBOSE )?)|CREATE (?:OR REPLACE )?PIPE .*? AS |ASYNC )/;

export class Dispatcher {
  private readonly first: Defaults;

  constructor(
    private readonly changes: StatementAnalyser,
    private readonly runner: Runner,
  ) {
    this.first = runner.analysis.catalog.defaults;
  }

  /** Returns the statement's rows, if it has any. Throws `Unsupported` if it cannot be followed. */
  follow(written: Statement, given?: Relation): Relation | undefined {
    const { runner } = this;
    const { analysis } = runner;
    if (this.followSetting(written.outline.startsWith('USE ') ? normalize(written, analysis) : written)) {
      return undefined;
    }
    for (const handler of OF_VARIABLES) {
      const outcome = handler(written, runner);
      if (outcome) return outcome.rows;
    }
    const statement = normalize(withoutOptions(written, analysis.dialect), analysis);
    const { tokens } = analysis;
    analysis.tokens = statement.tokens;
    try {
      return this.followNormalized(statement, given);
    } catch (error) {
      if (error instanceof Unsupported) error.statement ??= statement;
      throw error;
    } finally {
      analysis.tokens = tokens;
    }
  }

  private followSetting(statement: Statement): boolean {
    const { catalog, dialect, state, settings } = this.runner.analysis;
    const defaults = defaultsAfter(statement, catalog.defaults, this.first, dialect);
    if (!defaults) return false;
    if (JSON.stringify(defaults) !== JSON.stringify(catalog.defaults)) state.set(settings, state.get(settings));
    catalog.defaults = defaults;
    return true;
  }

  private followNormalized(statement: Statement, given?: Relation): Relation | undefined {
    const { runner, changes } = this;
    const { analysis } = runner;
    const isInert = isHarmless(statement);
    if (statement.outline.includes(PLACEHOLDER) && !isInert) throw new Unsupported('takes a name from a variable');
    for (const handler of OF_ROWS) {
      const outcome = handler(statement, runner);
      if (outcome) return outcome.rows;
    }
    if (isInert) {
      followRemoval(statement, changes, runner);
      return undefined;
    }
    const wrapped = indexAfter(statement, WRAPPER);
    if (wrapped !== undefined) return void this.follow(statementOf(unwrapped(statement.tokens.slice(wrapped))));
    let rows: Relation | undefined;
    const around = given ? { analysis, ctes: new Map([[GIVEN, given]]) } : { analysis };
    const parse = (): void => void (rows = changes.follow(statement, around));
    // MySQL's `@name := value` leaves a value for the next row, which other columns of the query may read.
    if (analysis.dialect.twoParts && statement.outline.includes(' := ')) analysis.state.loop(parse);
    else if (!followTable(statement, parse, runner)) parse();
    return rows;
  }
}
