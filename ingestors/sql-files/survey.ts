// A first reading of a file, with no schemas: which tables each statement reads and writes.
import type { Gap } from '../../src/facts/sql.js';
import type { FileProblem } from '../files/entries.js';
import type { Analysis, LocalTable } from '../sql/analysis.js';
import { targetOf } from '../sql/outline.js';
import type { Relation } from '../sql/relation.js';
import { Script } from '../sql/script.js';
import { lineOf, ROUTINE, type Statement, statementsOf } from '../sql/statements.js';
import { nameText } from '../sql/tables.js';
import { transferOf } from '../sql/transfers.js';
import type { Identifier } from '../sql/tree.js';
import { OpenCatalog, type Uses, type Warehouse } from './open-catalog.js';
import type { SqlFile } from './read.js';
import {
  certainTarget,
  isCutOff,
  isData,
  possibleSources,
  RENAMES,
  removedBy,
  scratchTables,
  shortName,
} from './words.js';

export interface Step extends Uses {
  statement: Statement;
  /** It changes what later names mean. */
  isSetting: boolean;
  /** The short names of the temporary tables that it changes. */
  fills: string[];
  /** Why it could not be followed. */
  failure?: Gap;
  /** With a failure, the full names that may be tables it reads. */
  mentions: Identifier[][];
  /** The full names that it drops, or renames to another. */
  removes: Identifier[][];
}

export interface Survey {
  file: SqlFile;
  steps: Step[];
  /** Every table that the file writes is among the steps'. */
  isComplete: boolean;
}

export const NAME_HINT = 'Give --database and --schema, or write the name in full.';

class Surveyor {
  readonly steps: Step[] = [];
  private locals = new Map<LocalTable, Relation>();
  private session: [defaults: object, variables: number];

  constructor(private readonly catalog: OpenCatalog) {
    this.session = [catalog.defaults, 0];
  }

  note(statement: Statement, analysis: Analysis, failure: Gap | undefined): void {
    const { catalog } = this;
    const fills = this.changedLocals(analysis);
    let uses = catalog.takeUses();
    if (failure) {
      const exported = uses.writes;
      const [named, certain] = [targetOf(statement), certainTarget(statement)];
      if (named && analysis.local(named)) fills.push(shortName(nameText(named)));
      else if (certain) catalog.target(certain, false);
      // What was noted before the statement failed may have a placeholder in it.
      uses = { ...catalog.takeUses(), reads: uses.reads };
      if (transferOf(statement, analysis.dialect)) uses.writes = exported;
    }
    const isSetting = this.session[0] !== catalog.defaults || this.session[1] !== analysis.variables.size;
    this.session = [catalog.defaults, analysis.variables.size];
    const mentions = failure ? possibleSources(statement).map((name) => catalog.qualify(name)) : [];
    const removes = removedBy(statement).map((name) => catalog.qualify(name));
    this.steps.push({ ...uses, statement, isSetting, fills, failure, mentions, removes });
  }

  private changedLocals(analysis: Analysis): string[] {
    const [before, now] = [this.locals, new Map(analysis.locals.map((local) => [local, local.relation]))];
    this.locals = now;
    return [...before.keys(), ...now.keys()]
      .filter((local) => before.get(local) !== now.get(local))
      .map(({ name }) => shortName(name[0] ?? ''));
  }
}

/** Why a statement's lineage is left out, if it may have any. Those that write a table are judged later. */
function remarkOn(step: Step, script: Script): string | undefined {
  const { statement, writes, reads, fills, failure } = step;
  const { outline } = statement;
  if (isCutOff(statement)) {
    return 'The file is not read from here on: a string or comment never ends, or a character is not SQL.';
  }
  if (script.unreadDefinitions.includes(statement) && /^CREATE | COLUMN /.test(outline)) {
    return 'This definition cannot be read, so the columns that it gives are not known.';
  }
  if (writes.size > 0 || fills.length > 0) return undefined;
  if (failure) return failure.message;
  if (ROUTINE.test(outline) && outline.startsWith('CREATE ')) return 'The body of a routine is not followed.';
  if (RENAMES.test(outline)) return 'A table that was made elsewhere is not followed to its new name.';
  const isBare = reads.size > 0 && script.selects.some((select) => select.statement === statement);
  return isBare ? 'This query writes no table, so it has no lineage.' : undefined;
}

export function survey(file: SqlFile, warehouse: Warehouse, problems: FileProblem[]): Survey {
  const statements = statementsOf(file.text, warehouse.dialect)
    .filter((statement) => !isData(statement))
    .map((statement) => warehouse.stages.resolve(statement));
  const catalog = new OpenCatalog(warehouse, scratchTables(statements));
  const surveyor = new Surveyor(catalog);
  const script = new Script(statements, warehouse.dialect, catalog, {
    watch: (...followed) => surveyor.note(...followed),
  });
  const { steps } = surveyor;
  for (const step of steps) {
    const [where, remark] = [`${file.name}:${lineOf(step.statement)}`, remarkOn(step, script)];
    if (step.unnamed !== undefined) {
      problems.push({ kind: 'error', where, message: `The full name of ${step.unnamed} is not known. ${NAME_HINT}` });
    } else if (remark) problems.push({ kind: 'warning', where, message: remark });
  }
  const hidesTarget = ({ unnamed, failure, writes, statement }: Step): boolean =>
    unnamed !== undefined || (failure?.kind === 'UNPARSED' && (writes.size === 0 || isCutOff(statement)));
  return { file, steps, isComplete: !steps.some(hidesTarget) };
}
