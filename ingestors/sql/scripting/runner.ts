// The interface through which statement handlers use the script that they run in. `script.ts` implements it.
import type { Gap } from '../../../src/model/facts/sql.js';
import type { Analysis } from '../analysis/analysis.js';
import type { Contents } from '../analysis/contents.js';
import type { Flow } from '../analysis/flow.js';
import type { Relation } from '../analysis/relation.js';
import type { Cell, CellWatcher } from '../analysis/state.js';
import type { Targets } from '../statements/targets.js';
import type { Token } from '../syntax/tokens.js';
import type { Statement } from '../syntax/words.js';
import type { CallCache } from './call-cache.js';
import type { Routine, Routines } from './routines.js';

/** The name of the CTE through which a generated statement reads the rows that are passed to it as `given`. */
export const GIVEN = '_headwater_rows';

/** One run of a routine, or of dynamic SQL. */
export interface Frame {
  routine?: Routine;
  args: (Contents | undefined)[];
  /** What RETURN has given so far. */
  returned?: Relation;
  /** The rows of the bare queries in the body, which go to the caller. */
  selected?: Relation;
  /** These cells stand for `returned` and `selected`, so that a watcher sees which statements a caller depends on. */
  returns: Cell;
  selects: Cell;
  /** The final contents of the output parameters, over all rounds so far. */
  outs?: (Contents | undefined)[];
  leftEarly?: boolean;
  /** The routine has called itself and got only a partial result, so it must run again. */
  recursed?: boolean;
  /** The routine has called one that is still running, so its result may yet grow and must not be cached. */
  isUnfinished?: boolean;
}

export interface Invoked {
  frame: Frame;
  /** What each parameter holds at the end. */
  outs: (Contents | undefined)[];
  /** The cells that a caller depends on: the result and the output parameters. */
  cells?: Cell[];
}

export interface Runner {
  readonly callCache: CallCache<Invoked>;
  readonly analysis: Analysis;
  readonly targets: Targets;
  readonly routines: Routines;
  /** The call stack, with the innermost call last. */
  readonly frames: Frame[];
  /** How often nested calls under the outermost routine have run a statement that had run before. */
  readonly repeats: number;
  /** Follows one of the script's statements. */
  follow(statement: Statement): void;
  /** Follows tokens as part of the current statement, and returns their rows. Throws `Unsupported` on failure. */
  perform(tokens: Token[], given?: Relation): Relation | undefined;
  /** As `perform`, but reports a gap instead of throwing. */
  attempt(tokens: Token[], given?: Relation): void;
  /** Returns the rows of a query. If it cannot be followed, they are blind to all that it names. */
  query(tokens: Token[]): Relation;
  /** Reports a gap in the current statement. `why` continues the sentence "The statement at line 3". */
  fail(kind: Gap['kind'], why: string): void;
  /** Records that the current statement may have copied anything in `flow` to any table or variable. */
  doubtAll(flow: Flow): void;
  /** Runs a part of the current statement that is independent of the others, such as one of several renames. */
  separately(work: () => void): void;
  /** Whether anything takes the rows of the current statement. */
  takesRows(): boolean;
  /** Whether a routine's own writes are reported with another script, such as the file that defines it. */
  runsElsewhere(routine: Routine): boolean;
  /** Records that the current statement defines a table but cannot be parsed. */
  noteUnread(): void;
  /** Records that the current statement needs a routine: the statements of it that ran, or with `whole` all of it. */
  needs(routine: Routine, whole?: boolean): void;
}

/** Observes all that a script does, so that a file can be cut into one script for each table. */
export interface Watcher extends CellWatcher {
  /** Runs the work of one statement. */
  step(statement: Statement, analysis: Analysis, work: () => void): void;
  separately(work: () => void): void;
  needs(routine: Routine, whole: boolean): void;
  failed(gap: Gap): void;
  doubted(flow: Flow): void;
  unread(): void;
  runsElsewhere(routine: Routine): boolean;
}

/** The rows that a handled statement returned, if any. */
export type Outcome = { rows?: Relation };

/** Follows the kinds of statement that it knows, and returns undefined for any other. */
export type Handler = (statement: Statement, runner: Runner) => Outcome | undefined;

export const DONE: Outcome = {};
