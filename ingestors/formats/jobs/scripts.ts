// Reads SQL that is in no file, such as a hook or a trigger, with the reader of SQL files.

import { dig } from '../../../src/base/json.js';
import type { SqlContext } from '../../../src/model/facts/sql.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import type { JobEvent } from '../../../src/model/openlineage/events.js';
import { interpret, type ParsedFiles, type SqlOptions } from '../sql-files/index.js';
import type { KnownAssets } from '../sql-files/known-assets.js';
import type { SqlFile } from '../sql-files/read.js';

export interface Tables {
  tables: readonly string[];
  columnsOf: (table: string) => string[] | undefined;
}

export interface Scripts {
  /** One event for each table that a script writes. The events have no time yet. */
  events: { path: string; event: JobEvent }[];
  defined: ParsedFiles['defined'];
  /** The problems of statements that may write something, and that no event holds. */
  problems: FileProblem[];
}

/** Hooks and triggers often only query or check something, so this warning is dropped for them. */
const NO_LINEAGE = /writes no table/;

function knownAssetsOf({ tables, columnsOf }: Tables): KnownAssets {
  const schemaOf = (name: string): [string, { fields: { name: string }[]; partial: boolean }][] => {
    const columns = columnsOf(name);
    return columns ? [[name, { fields: columns.map((column) => ({ name: column })), partial: false }]] : [];
  };
  return {
    canRead: () => Promise.resolve(true),
    names: (kind) => Promise.resolve(kind === 'datasets' ? [...tables] : []),
    schemas: (_, names) => Promise.resolve(new Map(names.flatMap(schemaOf))),
    // Removed jobs are found through listing.ts, so their outputs are not needed here.
    outputs: () => Promise.resolve(new Map()),
  };
}

/** Drops the partial schemas that come from ALTER TABLE, since they would override the server's complete ones. */
function withWholeSchemas(event: JobEvent): JobEvent {
  const context = dig(event.job.facets, 'sql', 'headwater') as SqlContext | undefined;
  if (context) context.tables = context.tables?.filter(({ columns, partial }) => columns.length > 0 && !partial);
  return event;
}

export async function readScripts(files: readonly SqlFile[], options: SqlOptions, tables: Tables): Promise<Scripts> {
  if (files.length === 0) return { events: [], defined: new Map(), problems: [] };
  const { events, defined, problems } = await interpret(knownAssetsOf(tables), files, options, { schemas: false });
  const paths = new Set(files.map(({ path }) => path));
  // A job's name is that of its table, a colon and the path, and either may have colons of its own.
  const pathOf = (job: string): string =>
    paths.has(job) || !job.includes(':') ? job : pathOf(job.slice(job.indexOf(':') + 1));
  return {
    events: events.map(([, event]) => ({ path: pathOf(event.job.name), event: withWholeSchemas(event) })),
    defined,
    problems: problems.filter(({ message }) => !NO_LINEAGE.test(message)),
  };
}

/** The routines that some SQL may call, directly or through other routines. */
export function calledBy<Routine extends { name: string; definition: string }>(
  sql: string,
  byLastPart: ReadonlyMap<string, readonly Routine[]>,
): Routine[] {
  const namedIn = (text: string): Routine[] =>
    [...text.matchAll(/(?:"([^"]+)"|`([^`]+)`|([\p{L}\p{N}_$]+))\s*\(|\bcall\s+(?:\S+\.)?`?(\w+)/giu)].flatMap(
      ([, ...names]) => byLastPart.get(lastPartOf(names.find(Boolean) ?? '')) ?? [],
    );
  const reached = new Set(byLastPart.size > 0 ? namedIn(sql) : []);
  for (const { definition } of reached) for (const routine of namedIn(definition)) reached.add(routine);
  return [...reached];
}

export function lastPartOf(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1).toLowerCase();
}
