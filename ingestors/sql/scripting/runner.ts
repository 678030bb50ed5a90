// What the readers of each kind of statement need of the script that they are in.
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

/** The name under which a statement of our own reads the rows that it is given. */
export const GIVEN = '_headwater_rows';

/** One run of a routine, or of dynamic SQL. */
export interface Frame {
  routine?: Routine;
  args: (Contents | undefined)[];
  /** What RETURN has given so far. */
  returned?: Relation;
  /** The rows of its queries that nothing took. */
  selected?: Relation;
  /** These two stand for `returned` and `selected`, to tell which statements a caller needs. */
  returns: Cell;
  selects: Cell;
  /** What its output parameters have held at its end. */
  outs?: (Contents | undefined)[];
  leftEarly?: boolean;
  /** It has called itself, and what that call gave was all that was known by then. */
  recursed?: boolean;
  /** It has called a routine that is still running, so what it gives may yet grow. */
  isUnfinished?: boolean;
}

export interface Invoked {
  frame: Frame;
  /** What each parameter holds at the end. */
  outs: (Contents | undefined)[];
  /** What a caller reads of it. */
  cells?: Cell[];
}

export interface Runner {
  readonly callCache: CallCache<Invoked>;
  readonly analysis: Analysis;
  readonly targets: Targets;
  readonly routines: Routines;
  /** The innermost is last. */
  readonly frames: Frame[];
  /** How many statements the routines under the outermost one have run for a second time or more. */
  readonly repeats: number;
  /** Follows one of the script's statements. */
  follow(statement: Statement): void;
  /** Follows tokens as part of the current statement, and gives their rows. It throws `Unsupported` where it cannot. */
  perform(tokens: Token[], given?: Relation): Relation | undefined;
  /** The same, but what cannot be followed is a gap. */
  attempt(tokens: Token[], given?: Relation): void;
  /** The rows of a query, which are a doubt where it cannot be followed. */
  query(tokens: Token[]): Relation;
  /** Notes a gap in the current statement. `why` goes on from "The statement at line 3". */
  fail(kind: Gap['kind'], why: string): void;
  /** The current statement may have put anything of a flow anywhere. */
  doubtAll(flow: Flow): void;
  /** Does a part of the current statement that has nothing to do with its other parts. */
  separately(work: () => void): void;
  /** Whether anything takes the rows of the current statement. */
  takesRows(): boolean;
  /** Whether all that a routine writes by itself is told with another script. */
  runsElsewhere(routine: Routine): boolean;
  /** The current statement defines a table, and cannot be read. */
  noteUnread(): void;
  /** The current statement needs the definition of a routine: the statements that it runs, or the `whole`. */
  needs(routine: Routine, whole?: boolean): void;
}

/** Told of all that a script does, in order to cut it into parts. */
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

/** What a statement gave. */
export type Outcome = { rows?: Relation };

/** Follows a statement of some kinds, and gives nothing for any other. */
export type Handler = (statement: Statement, runner: Runner) => Outcome | undefined;

export const DONE: Outcome = {};
