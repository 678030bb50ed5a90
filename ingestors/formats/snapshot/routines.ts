// The functions and procedures that a snapshot lists.
import { isDefined } from '../../../src/base/collections.js';
import { isObject, textAt } from '../../../src/base/json.js';
import { LIMITS } from '../../../src/base/limits.js';
import { readFilledText, readList, readObject, unlessMalformed } from '../../../src/model/facts/input.js';
import type { ListedRoutine, Snapshot } from '../../../src/model/facts/reports.js';
import { stripLiterals } from '../../../src/model/facts/sql-literals.js';

function readRoutine(item: unknown, path: string): ListedRoutine {
  const { name, definition } = readObject(item, path);
  return {
    name: readFilledText(name, `${path}.name`),
    definition:
      definition === undefined || definition === null
        ? undefined
        : readFilledText(definition, `${path}.definition`, LIMITS.ingestBodyBytes),
  };
}

/** A snapshot without the literals of its routines. Its namespace tells their dialect. */
export function withoutRoutineLiterals(snapshot: unknown): unknown {
  if (!isObject(snapshot)) return snapshot;
  return { ...snapshot, routines: stripLiterals(snapshot.routines, 'routines', textAt(snapshot, 'namespace')) };
}

/** Without a list, or with a malformed entry in it, no routine is taken as removed. */
export function readRoutines(sent: unknown, prefix: string | undefined, warnings: string[]): Snapshot['routines'] {
  if (sent === undefined || sent === null) return undefined;
  return unlessMalformed('routines', warnings, () => {
    const read = readList(sent, 'routines', (item, path) =>
      unlessMalformed(path, warnings, () => readRoutine(item, path)),
    );
    const listed = read.filter(isDefined);
    return { listed, completePrefix: listed.length === read.length ? prefix : undefined };
  });
}
