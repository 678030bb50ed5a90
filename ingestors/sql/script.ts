// Follows a script's statements in order, into their blocks and the routines that they call.
import { groupBy, isDefined } from '../../src/base/collections.js';
import type { Gap, SqlAnswer, SqlRoutine } from '../../src/model/facts/sql.js';
import { Analysis } from './analysis/analysis.js';
import type { Catalog, Defaults } from './analysis/catalog.js';
import { anyColumns, eitherResult } from './analysis/contents.js';
import { ANY_TABLE, blindTo, type Flow, merge, NOTHING, OPAQUE } from './analysis/flow.js';
import { inDoubt } from './analysis/local-tables.js';
import { flowOf, type Relation } from './analysis/relation.js';
import { CallCache } from './scripting/call-cache.js';
import { callFunction } from './scripting/calls.js';
import { followBlock, followBody } from './scripting/control.js';
import { Dispatcher } from './scripting/dispatch.js';
import { doubtAbout, doubtStatement } from './scripting/doubts.js';
import { type Routine, Routines, routineOf } from './scripting/routines.js';
import type { Frame, Invoked, Runner, Watcher } from './scripting/runner.js';
import { followDefinition, inCallingOrder, mayWrite } from './scripting/triggers.js';
import { lineOf } from './splitting/index.js';
import { StatementAnalyser } from './statements/index.js';
import { namesOf } from './statements/outputs.js';
import { Targets } from './statements/targets.js';
import { Unparsed, Unsupported } from './statements/write-builder.js';
import { type Dialect, isTsql } from './syntax/dialects.js';
import { namesIn, targetOf } from './syntax/statement-kinds.js';
import type { Token } from './syntax/tokens.js';
import type { Identifier } from './syntax/tree.js';
import { leavesOf, type Statement, statementOf } from './syntax/words.js';
import { TypeChecker } from './typing/checker.js';

export interface ScriptOptions {
  watcher?: Watcher;
  masks?: readonly string[];
  typed?: boolean;
  routines?: readonly SqlRoutine[];
  /** Routines that were parsed already, such as those of other files. */
  library?: Routines;
}

export class Script implements Runner {
  readonly analysis: Analysis;
  readonly targets: Targets;
  readonly routines: Routines;
  readonly callCache = new CallCache<Invoked>();
  readonly frames: Frame[] = [];
  repeats = 0;
  /** The queries whose rows no statement takes. */
  readonly selects = new Map<Statement, Relation>();
  private readonly dispatcher: Dispatcher;
  private readonly watcher?: Watcher;
  /** How many statements are waiting for the rows of one inside them. */
  private queries = 0;
  private doubt: Flow = NOTHING;
  /** The routines that the script defines, with the defaults in force there. Those never called are run at the end. */
  private readonly waiting = new Map<Statement, { routine: Routine; defaults: Defaults }>();
  private readonly met = new Set<Statement>();
  private readonly ran = new Set<Statement>();

  constructor(
    private readonly statements: readonly Statement[],
    dialect: Dialect,
    catalog: Catalog,
    { watcher, masks = [], typed, routines, library }: ScriptOptions = {},
  ) {
    const analysis = new Analysis(
      dialect,
      catalog,
      (node, around) => changes.nested(node, around),
      (name, args) => callFunction(name, args, this),
    );
    let named: ReturnType<typeof targetsByName> | undefined;
    catalog.targetNames = () => (named ??= targetsByName(statements));
    this.targets = new Targets(analysis);
    const changes: StatementAnalyser = new StatementAnalyser(analysis, this.targets);
    [this.analysis, this.watcher, this.routines] = [analysis, watcher, new Routines(dialect, routines, library)];
    this.dispatcher = new Dispatcher(changes, this);
    analysis.masks = new Set(masks.map((name) => name.toLowerCase()));
    analysis.state.watcher = watcher;
    if (typed) analysis.types = new TypeChecker(dialect);

    followBody(statements, this);
    for (const { routine, defaults } of inCallingOrder(this.waiting)) {
      if (this.ran.has(routine.statement) || !mayWrite(routine, this)) continue;
      catalog.defaults = defaults;
      this.step(routine.statement, () => followDefinition(routine, this));
    }
  }

  follow(statement: Statement): void {
    const { analysis } = this;
    this.step(statement, () => {
      const routine = routineOf(statement, analysis.dialect, (name) =>
        analysis.catalog.qualify(analysis.catalog.created(name)),
      );
      if (routine) {
        this.routines.add(routine);
        this.waiting.set(statement, { routine, defaults: analysis.catalog.defaults });
      } else if (statement.block) followBlock(statement.block, this);
      else this.keep(statement, this.tried(statement));
    });
  }

  perform(tokens: Token[], given?: Relation): Relation | undefined {
    return this.dispatcher.follow(statementOf(tokens), given);
  }

  attempt(tokens: Token[], given?: Relation): void {
    this.tried(statementOf(tokens), given);
  }

  query(tokens: Token[]): Relation {
    this.queries++;
    const rows = this.tried(statementOf(tokens), undefined, true);
    this.queries--;
    return rows ?? anyColumns(NOTHING);
  }

  fail(kind: Gap['kind'], why: string): void {
    const gap = { kind, message: `The statement at line ${this.analysis.line} ${why}.` };
    this.analysis.gap(kind, gap.message);
    this.watcher?.failed(gap);
  }

  doubtAll(flow: Flow): void {
    const { locals, variables, state, dialect } = this.analysis;
    this.doubt = merge([this.doubt, flow]);
    this.watcher?.doubted(flow);
    // Only MySQL lets a routine set the variables of its caller.
    const shared = dialect.name === 'mysql' ? [...variables.session].filter(([name]) => name.startsWith('@')) : [];
    const cells = [...locals.all(), ...shared.map(([, variable]) => variable)].filter(
      ({ contents, isAppendOnly }) => contents && !isAppendOnly,
    );
    // The statement may also have read any of those tables and variables, and copied one into another.
    const all = merge([flow, ...cells.map((cell) => blindTo([flowOf(state.get(cell)?.items ?? [])]))]);
    this.doubt = merge([this.doubt, this.analysis.charge(all)]);
    for (const cell of cells) if (cell.contents) state.set(cell, inDoubt(cell.contents, all));
  }

  separately(work: () => void): void {
    if (this.watcher) this.watcher.separately(work);
    else work();
  }

  needs(routine: Routine, whole: boolean = false): void {
    if (!whole) this.ran.add(routine.statement);
    this.watcher?.needs(routine, whole);
  }

  takesRows(): boolean {
    return this.queries > 0;
  }

  runsElsewhere(routine: Routine): boolean {
    return this.watcher?.runsElsewhere(routine) ?? false;
  }

  noteUnread(): void {
    this.watcher?.unread();
  }

  private step(statement: Statement, work: () => void): void {
    const { analysis, watcher } = this;
    const { line, context } = analysis;
    analysis.line = lineOf(statement);
    this.countRepeat(statement);
    // Loops and calls repeat statements, so each pass counts towards the limit on steps.
    if (!analysis.state.isCertain || this.frames.length > 0) {
      analysis.spend(statement.block ? 4 : 40 + statement.tokens.length);
    }
    try {
      if (watcher) watcher.step(statement, analysis, work);
      else work();
    } finally {
      [analysis.line, analysis.context] = [line, context];
    }
  }

  private countRepeat(statement: Statement): void {
    if (this.frames.length === 0) this.repeats = 0;
    else if (this.frames.length > 1 && this.met.has(statement)) this.repeats++;
    else this.met.add(statement);
  }

  /**
   * Follows a statement. If that fails, reports a gap and puts a doubt on all that it could have written or returned.
   */
  private tried(statement: Statement, given?: Relation, wantsRows: boolean = false): Relation | undefined {
    try {
      return this.dispatcher.follow(statement, given);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      const { outline, tokens } = error.statement ?? statement;
      if (/\{ [{%] /.test(outline)) this.fail('UNPARSED', 'holds a template that was not rendered');
      else if (error instanceof Unparsed) {
        this.fail('UNPARSED', `cannot be parsed as ${this.analysis.dialect.name} SQL`);
      } else this.fail('UNSUPPORTED', error.message || 'is of a kind that is not followed');
      const onlyReads =
        /^(?:\( )*(?:SELECT|WITH) /.test(outline) && !/ (?:INTO|INSERT|UPDATE|MERGE|\?(?= $)) /.test(outline);
      const more = merge([OPAQUE, blindTo([flowOf(given?.items ?? [])])]);
      if (onlyReads && (wantsRows || this.frames.length > 0)) {
        return anyColumns(merge([doubtAbout(tokens, this), more]));
      }
      const flow = doubtStatement({ outline, tokens }, this, more, error instanceof Unparsed);
      return wantsRows || this.frames.length > 0 ? anyColumns(flow) : undefined;
    }
  }

  /** Keeps a query's rows as the result of the routine that it is in. At the top level, they may define the output. */
  private keep(statement: Statement, rows: Relation | undefined): void {
    if (!rows) return;
    const { state, context, dialect } = this.analysis;
    const [frame, flow] = [this.frames.at(-1), flowOf(rows.items)];
    // `SELECT f()` is run for its effects, so an unknown function there may have written anything.
    const isCall = /^SELECT (?:\* FROM )?(?:\S+ \. )*\S+ \( (?!.* FROM )/.test(statement.outline);
    if (isCall && flow.has(ANY_TABLE) && this.statements.length > 1 && !frame?.routine?.isQuery) {
      this.doubtAll(blindTo([flow]));
    }
    const relation = { items: rows.items, rows: merge([rows.rows, context]) };
    if (dialect.name === 'snowflake') state.add(this.analysis.results, relation);
    if (!frame) {
      if (/^(?:CALL|EXEC|EXECUTE|FETCH) /.test(statement.outline)) return;
      return void this.selects.set(statement, relation);
    }
    frame.selected = frame.routine?.isQuery && !isTsql(dialect) ? relation : eitherResult(frame.selected, relation);
    state.get(frame.selects);
    state.set(frame.selects, undefined);
  }

  /** Lets a bare SELECT define the only written table, unless another statement names that table. */
  private takeSelect(): void {
    const { catalog } = this.analysis;
    const written = catalog.written.filter(({ side }) => !side);
    if (written.some((each) => this.targets.has(each))) return;
    const others = leavesOf(this.statements.filter((each) => !this.waiting.has(each))).filter(
      (each) => !this.selects.has(each),
    );
    const named = new Set(others.flatMap(namesIn).flatMap((name) => catalog.matches(name)));
    if (written.some((each) => named.has(each))) return;
    const [[table, ...more], [relation, ...later]] = [written, [...this.selects.values()]];
    if (table && relation && more.length + later.length === 0) this.targets.fill(table, relation);
    else {
      this.analysis.gap('UNKNOWN_TARGET', 'Only a single SELECT can define an output, and only if there is just one.');
    }
  }

  answer(): SqlAnswer {
    if (this.selects.size > 0) this.takeSelect();
    const [alsoWrites, outputs] = [namesOf(this.targets.reportOthers()), this.targets.answer(this.doubt)];
    const { catalog, ctes, calls, gaps, types } = this.analysis;
    const tables = [...catalog.definitions].map(([{ namespace, name }, { fields }]) => ({
      namespace,
      name,
      columns: fields,
    }));
    return {
      outputs,
      unlisted: namesOf(catalog.unlisted.values()),
      ...(alsoWrites.length > 0 && { alsoWrites }),
      ctes: [...ctes].sort(),
      ...(calls.size > 0 && { calls: [...calls].sort() }),
      gaps,
      ...(types && { typing: { tables, problems: types.problems } }),
    };
  }
}

function targetsByName(statements: readonly Statement[]): Map<string | undefined, Identifier[][]> {
  return groupBy(leavesOf(statements).map(targetOf).filter(isDefined), (name) => name.at(-1)?.name.toLowerCase());
}
