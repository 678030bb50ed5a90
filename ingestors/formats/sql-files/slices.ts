// Cuts a file into one script for each table that it writes. As one job, it would join every input to every output.
import { by, groupBy, isDefined, type NonEmpty, unique, uniqueBy } from '../../../src/base/collections.js';
import type { SqlRoutine } from '../../../src/model/facts/sql.js';
import type { Routine } from '../../sql/scripting/routines.js';
import { pruned, scriptOf } from '../../sql/splitting/pruning.js';
import { headerAt } from '../../sql/splitting/routine-headers.js';
import { fold } from '../../sql/syntax/dialects.js';
import type { Statement } from '../../sql/syntax/words.js';
import type { FirstPass } from './first-pass.js';
import type { Library } from './library.js';
import type { SqlFile } from './read.js';
import type { Warehouse } from './recording-catalog.js';
import { putsRows } from './statement-checks.js';
import type { Step } from './steps.js';

export interface Slice {
  file: SqlFile;
  /**
   * The statements that write the outputs, with the blocks that they are in, and the settings, variables and temporary
   * tables that they need.
   */
  statements: Statement[];
  /** The routines of other files that the statements call, cut down to what they need. */
  routines: SqlRoutine[];
  /** The tables that the slice writes. There are several only if one statement writes several. */
  outputs: NonEmpty<string>;
  /** The other tables that the statements write on the way, each of which has a slice of its own. */
  sideOutputs: string[];
  reads: string[];
  defines: string[];
  creates: string[];
  /** The outputs that the slice reads before it creates them. */
  replaces: string[];
}

/** Groups the tables that one statement writes together, and maps each table to its group. */
function outputGroups(steps: readonly Step[]): Map<string, NonEmpty<string>> {
  const groups = new Map<string, NonEmpty<string>>();
  for (const { writes } of steps) {
    if (writes.size === 1 && groups.has([...writes][0] as string)) continue;
    const group = unique([...writes].flatMap((name) => groups.get(name) ?? name)).sort();
    for (const name of group) groups.set(name, group as NonEmpty<string>);
  }
  return groups;
}

/**
 * Adds the steps that these depend on. That includes the DROP of each scratch table, which would otherwise seem to
 * last. A step that only computes a routine's result does not pull in its caller, since any call may have run it.
 */
function withNeeded(own: readonly Step[], writers: FirstPass['writers'], library: Library): Set<Step> {
  const [chosen, rooted] = [new Set(own), new Set<Step>()];
  const root = (first: Step): void => {
    for (let step: Step | undefined = first; step && !rooted.has(step); step = step.parent) {
      chosen.add(step);
      rooted.add(step);
    }
  };
  own.forEach(root);
  for (const step of chosen) {
    const { statement, parent, needs, scratch, isSeenOutside } = step;
    if (isSeenOutside) root(step);
    const isInBlock = parent?.statement === statement || parent?.statement === library.placeOf(statement)?.parent;
    const drops = [...scratch].map((table) => writers.get(table));
    for (const other of [isInBlock ? parent : undefined, ...needs, ...drops]) {
      if (other) chosen.add(other);
    }
  }
  return chosen;
}

function outermostOf(step: Step): Step {
  return step.parent ? outermostOf(step.parent) : step;
}

function isDefinition({ tokens }: Statement): boolean {
  return headerAt(tokens, 0) !== undefined;
}

export function routineNamed({ name, statement }: Routine, { dialect }: Warehouse): SqlRoutine {
  return { name: name.map((part) => fold(part, dialect.folds)).join('.'), definition: scriptOf([statement], dialect) };
}

function cut(
  chosen: ReadonlySet<Step>,
  file: SqlFile,
  library: Library,
  warehouse: Warehouse,
): Pick<Slice, 'statements' | 'routines'> {
  const calls = [...chosen].flatMap((step) => [...step.calls]);
  // The body of a routine that was given, or that is one expression, is not among the files' statements.
  const whole = new Set(
    calls.flatMap(([{ statement, body = [] }, isWhole]) =>
      isWhole || !body.every((each) => library.has(each)) ? statement : [],
    ),
  );
  const kept = new Set([...chosen, ...calls.map(([routine]) => routine)].map(({ statement }) => statement));
  for (const statement of kept) kept.add(library.placeOf(statement)?.parent ?? statement);
  const shortened = (statement: Statement): Statement => (whole.has(statement) ? statement : pruned(statement, kept));
  const isOwn = (statement: Statement): boolean => library.placeOf(statement)?.file === file;
  const statements = [...kept].filter((statement) => isOwn(statement) && !library.placeOf(statement)?.parent);
  const indexOf = (statement: Statement): number => library.placeOf(statement)?.index ?? 0;
  // A routine that is defined further down does not exist yet when the call runs, so it is passed separately.
  const early = [...chosen].flatMap((step) => {
    const { statement: caller } = outermostOf(step);
    return [...step.calls.keys()].filter(
      ({ statement }) => !isOwn(statement) || (!isDefinition(caller) && indexOf(statement) > indexOf(caller)),
    );
  });
  const others = uniqueBy(early, ({ statement }) => statement);
  return {
    statements: statements.sort(by(indexOf)).map(shortened),
    routines: others.map((routine) => routineNamed({ ...routine, statement: shortened(routine.statement) }, warehouse)),
  };
}

export function slicesOf({ file, steps, writers }: FirstPass, library: Library, warehouse: Warehouse): Slice[] {
  const groups = outputGroups(steps);
  // A step with an unknown target joins the slice of every table that its routine, or else its file, puts rows in.
  const reachOf = (step: Step): object => (isDefinition(outermostOf(step).statement) ? outermostOf(step) : file);
  const spreading = groupBy(
    steps.filter(({ mayWriteAnywhere, writes }) => mayWriteAnywhere && writes.size === 0),
    reachOf,
  );
  return [...groupBy(steps, ({ writes: [first = ''] }) => groups.get(first))].flatMap(([outputs, own]) => {
    if (!outputs) return [];
    const filling = spreading.size === 0 ? [] : own.filter(({ statement }) => putsRows(statement));
    const doubts = unique(filling.map(reachOf)).flatMap((reach) => spreading.get(reach) ?? []);
    const chosen = withNeeded([...own, ...doubts], writers, library);
    const inTurn = [...chosen].sort(by(({ sequence }) => sequence));
    const read = [...chosen].flatMap(({ reads, mentions }) => [
      ...reads,
      ...mentions.map((name) => warehouse.names.find(name)),
    ]);
    return {
      file,
      ...cut(chosen, file, library, warehouse),
      outputs,
      sideOutputs: unique(inTurn.flatMap(({ writes }) => [...writes])).filter((name) => !outputs.includes(name)),
      reads: unique(read.filter(isDefined)).filter((name) => !outputs.includes(name)),
      replaces: outputs.filter(
        (name) =>
          inTurn.find(({ reads, creates }) => reads.has(name) || creates.has(name))?.creates.has(name) === false,
      ),
      defines: unique(own.flatMap(({ defines }) => [...defines])),
      creates: unique(own.flatMap(({ creates }) => [...creates])),
    };
  });
}
