// The statements of all the files, and the routines that they define, which any of them may call.
import type { SqlRoutine } from '../../../src/model/facts/sql.js';
import { Catalog } from '../../sql/analysis/catalog.js';
import { defaultsAfter } from '../../sql/analysis/session.js';
import { type Routine, Routines, routineOf } from '../../sql/scripting/routines.js';
import { statementsOf } from '../../sql/splitting/index.js';
import { lastPart } from '../../sql/syntax/tree.js';
import type { Statement } from '../../sql/syntax/words.js';
import type { SqlFile } from './read.js';
import type { Warehouse } from './recording-catalog.js';
import { withoutData } from './statement-checks.js';

interface Place {
  file: SqlFile;
  /** The block or routine that encloses the statement. */
  parent?: Statement;
  /** The position of the statement, or of its outermost block, in its file. */
  index: number;
}

export class Library {
  readonly routines: Routines;
  private readonly defined: Routine[] = [];
  private readonly statements = new Map<SqlFile, Statement[]>();
  private readonly places = new Map<Statement, Place>();

  /** `given` are routines that are defined elsewhere. */
  constructor(files: readonly SqlFile[], warehouse: Warehouse, given: readonly SqlRoutine[] = []) {
    const { dialect, stages } = warehouse;
    this.routines = new Routines(dialect, [], new Routines(dialect, given));
    const read = files.map(
      (file) => [file, statementsOf(file.text, dialect).map((each) => stages.resolve(each))] as const,
    );
    for (const [, statements] of read) this.gather(statements, warehouse);
    for (const [file, all] of read) {
      const statements = withoutData(all, (name) => this.routines.named(name).length > 0);
      this.statements.set(file, statements);
      statements.forEach((statement, index) => this.place(statement, { file, index }));
    }
  }

  of(file: SqlFile): Statement[] {
    return this.statements.get(file) ?? [];
  }

  /** The permanent functions and procedures that the files define, without those that a later definition replaces. */
  current(): Routine[] {
    return this.defined.filter((routine) => {
      const name = lastPart(routine.name);
      const isTemporary = /^CREATE (?:OR REPLACE )?TEMP(?:ORARY)? /.test(routine.statement.outline);
      return !isTemporary && !name.startsWith('#') && this.routines.named(name).includes(routine);
    });
  }

  has(statement: Statement): boolean {
    return this.places.has(statement);
  }

  placeOf(statement: Statement): Place | undefined {
    return this.places.get(statement);
  }

  private gather(statements: readonly Statement[], { dialect, defaults }: Warehouse): void {
    const catalog = new Catalog([], dialect, defaults);
    const first = catalog.defaults;
    const visit = (statement: Statement): void => {
      catalog.defaults = defaultsAfter(statement, catalog.defaults, first, dialect) ?? catalog.defaults;
      const routine = routineOf(statement, dialect, (name) => catalog.qualify(catalog.created(name)));
      if (!routine) return statement.block?.clauses.forEach(({ body }) => body.forEach(visit));
      this.routines.add(routine);
      this.defined.push(routine);
    };
    statements.forEach(visit);
  }

  private place(statement: Statement, place: Place): void {
    this.places.set(statement, place);
    for (const { body } of statement.block?.clauses ?? []) {
      for (const each of body) this.place(each, { ...place, parent: statement });
    }
  }
}
