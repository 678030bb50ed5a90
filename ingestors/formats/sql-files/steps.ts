// Records what each run of a statement does to permanent tables, and which earlier runs it depends on.
import type { Gap } from '../../../src/model/facts/sql.js';
import type { Analysis } from '../../sql/analysis/analysis.js';
import type { Flow } from '../../sql/analysis/flow.js';
import type { LocalTable } from '../../sql/analysis/local-tables.js';
import type { Variable } from '../../sql/analysis/variables.js';
import type { Routine } from '../../sql/scripting/routines.js';
import type { Watcher } from '../../sql/scripting/runner.js';
import type { Identifier } from '../../sql/syntax/tree.js';
import type { Statement } from '../../sql/syntax/words.js';
import type { Library } from './library.js';
import type { SqlFile } from './read.js';
import { noUses, type RecordingCatalog, type Uses } from './recording-catalog.js';
import { isData, removedBy } from './statement-checks.js';

/** A statement in a loop or a routine has a step for each time that it runs. */
export interface Step extends Uses {
  statement: Statement;
  /** The step's position in the order in which the steps ran. */
  sequence: number;
  /** The step of the enclosing block or call. */
  parent?: Step;
  /** The steps that set the variables, temporary tables and settings that this step reads. */
  needs: Set<Step>;
  /** The routines that the step calls, and for each whether it needs the whole definition. */
  calls: Map<Routine, boolean>;
  /** The permanent tables that the step uses and that the file later drops or renames. */
  scratch: Set<LocalTable>;
  /** The step changes a variable or a temporary table. */
  changesState?: boolean;
  /** The step changes session state, which outlasts the routine that the step is in. */
  isSeenOutside?: boolean;
  /** Why the statement could not be followed. */
  failure?: Gap;
  /** The step's target is unknown, so it may have put the values of some table anywhere. */
  mayWriteAnywhere?: boolean;
  /** The statement defines a table but could not be parsed. */
  isUnread?: boolean;
  /** The full names of the tables that the statement drops or renames. */
  removes: Identifier[][];
}

export class Steps implements Watcher {
  readonly all: Step[] = [];
  /** The last step that changed each variable or temporary table. */
  readonly writers = new Map<object, Step>();
  private readonly declarers = new Map<object, Step>();
  private current?: Step;

  constructor(
    private readonly catalog: RecordingCatalog,
    private readonly library: Library,
    private readonly file: SqlFile,
  ) {}

  step(statement: Statement, analysis: Analysis, work: () => void): void {
    // The statements of dynamic SQL are in no file, so they count as part of the statement that runs them.
    if (this.current && !this.library.has(statement)) return work();
    const step = this.within(statement, () => {
      this.read(analysis.settings);
      work();
    });
    step.removes = removedBy(statement).map((name) => this.catalog.qualify(name));
    const isAlone =
      step.calls.size + step.reads.size === 0 &&
      [...step.needs].every((each) => each === this.writers.get(analysis.settings));
    if (isAlone && !step.failure && isData(statement) && !this.usesVariable(statement, analysis)) step.writes.clear();
  }

  separately(work: () => void): void {
    this.within((this.current as Step).statement, work);
  }

  read(cell: LocalTable): void {
    const writer = this.writers.get(cell);
    if (writer) this.current?.needs.add(writer);
    if (cell.permanent) this.current?.scratch.add(cell);
  }

  wrote(cell: Variable, replaces: boolean): void {
    const step = this.current as Step;
    const declarer = this.declarers.get(cell);
    if (!replaces) this.read(cell);
    if (declarer) step.needs.add(declarer);
    else if (cell.scope) this.declarers.set(cell, step);
    if (cell.permanent) step.scratch.add(cell);
    this.writers.set(cell, step);
    step.changesState = true;
    step.isSeenOutside ||= cell.isShared;
  }

  needs(routine: Routine, whole: boolean): void {
    this.current?.calls.set(routine, whole || !!this.current.calls.get(routine));
  }

  failed(gap: Gap): void {
    if (this.current) this.current.failure ??= gap;
  }

  doubted(flow: Flow): void {
    if (this.current && [...flow.keys()].some(({ table }) => table)) this.current.mayWriteAnywhere = true;
  }

  /** Another file that defines a procedure has jobs of its own for it. */
  runsElsewhere({ statement }: Routine): boolean {
    return this.library.has(statement) && this.library.placeOf(statement)?.file !== this.file;
  }

  unread(): void {
    if (this.current) this.current.isUnread = true;
  }

  /** Looks at the statement's words and not at `needs`, since no step sets a routine's parameter. */
  private usesVariable({ tokens }: Statement, { variables }: Analysis): boolean {
    return tokens.some(
      ({ word, text }) =>
        word !== "'" &&
        (variables.find(text)?.contents?.items.some((item) => !('flow' in item) || item.flow.size > 0) ?? false),
    );
  }

  private within(statement: Statement, work: () => void): Step {
    const parent = this.current;
    const step: Step = {
      ...noUses(),
      statement,
      sequence: this.all.length,
      parent,
      needs: new Set(),
      calls: new Map(),
      scratch: new Set(),
      removes: [],
    };
    this.all.push(step);
    this.current = this.catalog.uses = step;
    try {
      work();
    } finally {
      this.current = parent;
      this.catalog.uses = parent ?? noUses();
    }
    return step;
  }
}
