// Triggers, rules and routines as jobs: one for each table that they write.
import { groupBy, indexBy, unique } from '../../../src/base/collections.js';
import { listed } from '../../../src/base/text.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import { calledBy, lastPartOf, readScripts, type Tables } from '../../formats/jobs/scripts.js';
import { TableNames } from '../../formats/jobs/table-names.js';
import { copiesAmong, type Doubt, doubtsOf, IS_DYNAMIC, targetsOf } from '../../formats/jobs/unfollowed.js';
import type { Catalog, Program } from './catalog.js';
import type { ScannedJob } from './listing.js';

const WRITES =
  /\b(?:insert|update|merge|replace\s+into|copy|load|execute|prepare|call|create\s+(?:\w+\s+){0,3}(?:table|view)|into|rename)\b/i;

function pathOf({ kind, of }: Program): string {
  return `${kind}:${of}`;
}

/** Blind edges, to each table that a program may write where it cannot be followed. */
function doubtJobs(namespace: string, program: Program, doubts: readonly Doubt[]): ScannedJob[] {
  return [...groupBy(doubts, ({ output }) => output)].map(([output, own]) => {
    const inputs = unique(own.flatMap((doubt) => doubt.inputs)).map((name) => ({ namespace, name }));
    const job = { namespace, name: `${output}:${pathOf(program)}:unfollowed` };
    return { of: program.of, event: { job, inputs, outputs: [{ namespace, name: output }] } };
  });
}

export async function programJobs(
  namespace: string,
  dialect: string,
  { programs, routines, tables, database }: Catalog,
  columnsOf: Tables['columnsOf'],
): Promise<{ jobs: ScannedJob[]; problems: FileProblem[] }> {
  const defined = routines.flatMap(({ name, definition }) => (definition === undefined ? [] : [{ name, definition }]));
  const routinesByName = groupBy(defined, ({ name }) => lastPartOf(name));
  const scripts = programs.flatMap((program) => {
    const texts = [program.sql, ...calledBy(program.sql, routinesByName).map(({ definition }) => definition)];
    if (program.kind === 'routine' && !texts.some((text) => WRITES.test(text))) return [];
    return [{ program, name: program.of, path: pathOf(program), text: `${program.setup};\n${program.sql};\n` }];
  });
  const read = await readScripts(
    scripts,
    { namespace, dialect, database: database && `"${database}"`, routines: defined },
    { tables, columnsOf },
  );
  const byPath = indexBy(scripts, ({ path }) => path);
  const followed = read.events.map(({ path, event }) => ({ of: byPath.get(path)?.program.of ?? path, event }));

  const troubled = new Set(read.problems.map(({ where }) => where.replace(/:\d+$/, '')));
  const followedBy = groupBy(followed, ({ of }) => of);
  const names = new TableNames(tables);
  const unfollowed: string[] = [];
  const doubts = programs.flatMap((program) => {
    const { of, sql, isOpaque } = program;
    const isFollowed = !isOpaque && !troubled.has(of);
    const isDoubtful = !isFollowed || IS_DYNAMIC.test(sql);
    const found = (followedBy.get(of) ?? []).flatMap(({ event }) => event.outputs ?? []).map(({ name }) => name);
    const own = isDoubtful ? doubtsOf(program, isFollowed, names, found) : [];
    const isLost = isDoubtful && found.length === 0 && targetsOf(program, isFollowed).length > 0;
    if (own.length > 0 || isLost) unfollowed.push(of);
    const isPassing = calledBy(sql, routinesByName).some(({ definition }) => IS_DYNAMIC.test(definition));
    const passed = isPassing ? copiesAmong(sql, names) : [];
    return doubtJobs(namespace, program, [...own, ...passed]);
  });
  const message =
    'not all of it can be followed, as with dynamic SQL or another language. Tags are possible on the tables that it seems to write.';
  const problems: FileProblem[] =
    unfollowed.length > 0 ? [{ kind: 'warning', where: listed(unfollowed), message }] : [];
  return { jobs: [...followed, ...doubts], problems };
}
