// Reads SQL files as a proposed change. Changes to tables are sent as snapshots and drops, since a schema in a job's
// event is compared only with that job's previous one.

import { formatTime, now } from '../../../src/base/time.js';
import { type FileEntry, type FileProblem, recordOf } from '../../../src/model/files/entries.js';
import { nameText } from '../../sql/analysis/tables.js';
import { lineOf } from '../../sql/splitting/index.js';
import { namesIn } from '../../sql/syntax/statement-kinds.js';
import { nested } from './events.js';
import { interpret, type ParsedFiles, placeOf, recordsOf, type SqlOptions } from './index.js';
import type { KnownAssets } from './known-assets.js';
import { readFiles } from './read.js';

const shortName = (name: string): string => name.replace(/^(?:.*\.)?#*/s, '').toLowerCase();

function snapshotOf(where: string, namespace: string, datasets: object[]): FileEntry {
  return recordOf('snapshot', where, { source: 'SQL', takenAt: formatTime(now()), namespace, datasets });
}

function schemaChanges({ warehouse: { namespace }, slices, defined }: ParsedFiles): FileEntry[] {
  const last = new Map(slices.flatMap((slice) => slice.defines.map((name) => [name, slice])));
  return [...last].flatMap(([name, slice]): FileEntry[] => {
    const [where, schema] = [placeOf(slice), defined.get(name)];
    if (schema && !schema.partial) return [snapshotOf(where, namespace, [{ name, fields: nested(schema.fields) }])];
    const message = `It alters ${name}, whose columns are not known.`;
    return slice.creates.includes(name) ? [] : [{ kind: 'error', where, message }];
  });
}

/** The events for dropped tables. A table stays if any file creates it, or a later statement renames another to it. */
function drops({ warehouse: { namespace, names }, firstPasses, slices }: ParsedFiles): FileEntry[] {
  const created = new Set(slices.flatMap(({ creates }) => creates));
  const facets = { lifecycleStateChange: { lifecycleStateChange: 'DROP' } };
  return firstPasses.flatMap(({ file, steps }) =>
    steps.flatMap(({ removes, statement }, index) =>
      removes.flatMap((removed) => {
        const name = names.find(removed);
        if (name === undefined || created.has(name)) return [];
        const returns = steps.slice(index + 1).some(({ statement: later }) => {
          const newName = later.outline.includes(' RENAME TO ') ? namesIn(later).at(-1) : undefined;
          return newName !== undefined && shortName(nameText(newName)) === shortName(name);
        });
        const event = { eventTime: formatTime(now()), dataset: { namespace, name, facets } };
        return returns ? [] : [recordOf('event', `${file.name}:${lineOf(statement)}`, event)];
      }),
    ),
  );
}

/** Reads SQL files as a proposed change. An `error` among the entries is SQL that could not be followed. */
export async function proposeSql(known: KnownAssets, paths: string[], options: SqlOptions): Promise<FileEntry[]> {
  const ofFiles: FileProblem[] = [];
  const reading = await interpret(known, await readFiles(paths, options.root, ofFiles), options, { schemas: false });
  const entries = [
    ...reading.problems.map((problem): FileEntry => ({ ...problem, kind: 'error' })),
    ...schemaChanges(reading),
    ...recordsOf(reading.events),
    ...drops(reading),
  ];
  // A file of only grants or the like is still a valid change, so it is sent as an empty snapshot.
  return [...ofFiles, ...(entries.length > 0 ? entries : [snapshotOf(paths[0] as string, options.namespace, [])])];
}
