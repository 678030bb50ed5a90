// A first reading of a file, with no schemas: which tables each statement reads and writes.
import type { FileProblem } from '../../../src/model/files/entries.js';
import { Script } from '../../sql/script.js';
import { lineOf } from '../../sql/splitting/index.js';
import type { Library } from './library.js';
import type { SqlFile } from './read.js';
import { RecordingCatalog, type Warehouse } from './recording-catalog.js';
import { isCutOff, scratchTables } from './statement-checks.js';
import { type Step, Steps } from './steps.js';

export interface FirstPass {
  file: SqlFile;
  steps: Step[];
  /** The last step that changed each variable or temporary table. */
  writers: ReadonlyMap<object, Step>;
  /** The steps name every table that the file writes, since no target was lost to an error. */
  isComplete: boolean;
}

export const NAME_HINT = 'Give --database and --schema, or write the name in full.';

/** Says why a statement's lineage is left out. A statement that writes a table gets its warnings in trace.ts. */
function warningFor(step: Step, script: Script): string | undefined {
  const { statement, writes, reads, changesState, failure } = step;
  const { outline } = statement;
  if (isCutOff(statement)) {
    return 'The file is not read from here on: a string or comment never ends, or a character is not SQL.';
  }
  if (step.isUnread && /^CREATE | COLUMN /.test(outline)) {
    return 'This definition cannot be read, so the columns that it gives are not known.';
  }
  if (writes.size > 0) return undefined;
  if (failure || changesState) return failure?.message;
  const isBare = reads.size > 0 && step.calls.size === 0 && !step.parent && script.selects.has(statement);
  return isBare ? 'This query writes no table, so it has no lineage.' : undefined;
}

export function firstPassOf(file: SqlFile, library: Library, warehouse: Warehouse, problems: FileProblem[]): FirstPass {
  const statements = library.of(file);
  const catalog = new RecordingCatalog(warehouse, scratchTables(statements, warehouse.dialect.twoParts));
  const watcher = new Steps(catalog, library, file);
  const script = new Script(statements, warehouse.dialect, catalog, { watcher, library: library.routines });
  const { all: steps, writers } = watcher;
  for (const step of steps) {
    // A problem in a routine of another file is reported when that file is read.
    if (library.placeOf(step.statement)?.file !== file) continue;
    const [where, warning] = [`${file.name}:${lineOf(step.statement)}`, warningFor(step, script)];
    if (step.unnamed !== undefined) {
      problems.push({ kind: 'error', where, message: `The full name of ${step.unnamed} is not known. ${NAME_HINT}` });
    } else if (warning) problems.push({ kind: 'warning', where, message: warning });
  }
  const hidesTarget = ({ unnamed, failure, writes, statement }: Step): boolean =>
    unnamed !== undefined || (failure?.kind === 'UNPARSED' && (writes.size === 0 || isCutOff(statement)));
  return { file, steps, writers, isComplete: !steps.some(hidesTarget) };
}
