// Builds the request that a run makes of the parser, and looks for its answer.
import { by, flatMapAll, mapAll, unique } from '../../base/collections.js';
import { keyOf, sha256, shortDigest } from '../../base/digest.js';
import { textAt } from '../../base/json.js';
import type { Stamp } from '../../base/stamp.js';
import { Content } from '../../model/facts/content.js';
import type { Name, ParseKey } from '../../model/facts/reports.js';
import type { SqlAnswer, SqlContext, SqlRoutine } from '../../model/facts/sql.js';
import { isSeries } from '../../model/identity/parts.js';
import type { KnownParse, Run } from '../../model/runs/run.js';
import { fold } from '../../model/schemas/spellings.js';
import type { Step } from '../graph/step.js';
import { contextOf } from './context.js';
import { calledWords, masksAmong } from './masks.js';
import { knownParse } from './parses.js';
import { Routines } from './routines.js';
import { type Previews, schemaSignature } from './schemas.js';
import { givenSchemas, type RequestTable, type TableName, tablesOf } from './tables.js';

/** Enough for routines that call each other five deep, and the tables that the last one reads. */
const MOST_REQUESTS = 7;

export interface ParseRequest {
  key: Content<ParseKey>;
  tables: RequestTable[];
  /** What the text and its routines may call, as `calledWords` gives it. */
  words: string[];
  /** Absent until the request is answered. */
  parse?: KnownParse;
}

/** The last of a run's requests, whose answer is the one that counts. */
export interface LastParseRequest extends ParseRequest {
  /** The request that the run waits for: this one if unanswered, or else one that only an older parser answered. */
  outstanding?: ParseRequest;
  /** The routines that were looked for. */
  calls: string[];
}

interface Text extends Pick<ParseKey, 'sql' | 'dialect' | 'ownRoutines'>, Omit<SqlContext, 'routines'> {
  words: string[];
  /** The names of the routines that come with the text, in lower case. */
  names: string[];
}

type Needs = Pick<SqlAnswer, 'unlisted' | 'alsoWrites' | 'calls'>;

function wordsIn(routines: readonly SqlRoutine[]): string[] {
  return calledWords(routines.map(({ definition }) => definition));
}

function textOf(facet: unknown): Text | null {
  const query = textAt(facet, 'query');
  if (!query?.trim()) return null;
  const { routines = [], ...context } = contextOf(facet);
  return {
    sql: sha256(query),
    dialect: textAt(facet, 'dialect'),
    ...context,
    ownRoutines: routines.length > 0 ? keyOf(routines) : undefined,
    words: unique([...calledWords([query]), ...wordsIn(routines)]),
    names: routines.map(({ name }) => fold(name)),
  };
}

function needsOf({ unlisted, alsoWrites, calls }: SqlAnswer): Needs {
  return { unlisted, alsoWrites, calls };
}

/** The outputs that SQL may add to. A `lineage` facet is a full account already. */
export function parsedOutputs(run: Run): Run['outputs'] {
  return run.explicit ? [] : run.outputs.filter(({ explicitLineage }) => explicitLineage.length === 0);
}

/** The namespaces of the run's outputs, which are the only sign of where its SQL ran. */
export function outputNamespaces(tables: readonly RequestTable[]): string[] {
  return unique(tables.filter(({ written }) => written).map(({ namespace }) => namespace));
}

async function requestFor(step: Step, text: Text, tables: RequestTable[], routines: string[]): Promise<ParseRequest> {
  const { sql, dialect, defaults, ownRoutines } = text;
  const inRoutines = await flatMapAll(routines, (digest) => step.contents.derived(digest, 'words', wordsIn));
  const words = unique([...text.words, ...inRoutines]);
  const key = new Content<ParseKey>({
    sql,
    dialect,
    defaults,
    tables: tables.map(({ namespace, name, written, side, aliases, ...schema }) => {
      const outline = schemaSignature(schema);
      return { namespace, name, written, side, aliases, schema: outline && shortDigest(outline) };
    }),
    ownRoutines,
    routines: routines.length > 0 ? routines : undefined,
    masks: await masksAmong(step, words),
  });
  return { key, tables, words, parse: await knownParse(step, key.digest) };
}

/** The digests of the scanned routines that some calls may mean, unless the text comes with one of that name. */
async function routinesFor(
  step: Step,
  run: Run,
  text: Text,
  tables: RequestTable[],
  calls: string[],
): Promise<string[]> {
  const found = await flatMapAll(calls.length > 0 ? outputNamespaces(tables) : [], (namespace) => {
    const routines = new Routines(step, namespace);
    return flatMapAll(calls, (call) => routines.meantBy(call, (run.span as [Stamp, Stamp])[1]));
  });
  return unique(found.filter(({ name }) => !text.names.includes(name)).map(({ digest }) => digest)).sort();
}

/** True if these tables would tell the parser more than the tables of the last request did. */
function tellsMore(tables: readonly RequestTable[], asked: readonly RequestTable[]): boolean {
  return tables.some((table, index) => {
    const before = asked[index];
    if (table.side !== before?.side) return true;
    return before
      ? isSeries(table) && table.aliases?.length !== before.aliases?.length
      : table.columns || table.aliases;
  });
}

/** The request to answer next: an unanswered one, or else the one that the oldest parser answered. */
function outstandingAmong(step: Step, requests: readonly ParseRequest[]): ParseRequest | undefined {
  const releaseOf = ({ parse }: ParseRequest): number => parse?.release ?? -1;
  return requests.filter((request) => releaseOf(request) < step.sql.release).sort(by(releaseOf))[0];
}

/**
 * Only a parse tells which tables and routines the SQL uses besides those that the run lists. If the server knows any
 * of them, it makes a further request that includes them.
 */
export async function parseRequestOf(step: Step, previews: Previews, run: Run): Promise<LastParseRequest | undefined> {
  const facet = run.sql?.[1];
  const text = facet && parsedOutputs(run).length > 0 && (await step.contents.derived(facet, 'sql', textOf));
  if (!text) return undefined;
  const names: TableName[] = await mapAll([...run.outputs, ...run.inputs], ({ key }) => step.dataset(key));
  const given = givenSchemas(step, text);
  const keyed = (name: Name): TableName => ({ ...name, key: step.naming.resolve('dataset', name).key });
  let [tables, calls, routines] = [await tablesOf(previews, run, names, given), [] as string[], [] as string[]];
  let last = await requestFor(step, text, tables, routines);
  const requests = [last];
  while (last.parse) {
    const needs = await step.contents.derived(last.parse.answer, 'needs', needsOf);
    const isLast = requests.length === MOST_REQUESTS;
    // Further outputs count only in the namespaces of listed ones, since a producer may be confined to those.
    const sides = (isLast ? [] : (needs.alsoWrites ?? [])).filter((one) =>
      outputNamespaces(tables).includes(one.namespace),
    );
    const more = [...needs.unlisted.map(keyed), ...sides.map((name) => ({ ...keyed(name), side: true }))];
    names.push(...more);
    if (more.length > 0) tables = await tablesOf(previews, run, names, given);
    calls = unique([...calls, ...(needs.calls ?? [])]);
    const known = await routinesFor(step, run, text, tables, calls);
    if (isLast || (known.length === routines.length && !tellsMore(tables, last.tables))) break;
    routines = known;
    last = await requestFor(step, text, tables, routines);
    requests.push(last);
  }
  return { ...last, tables, calls, outstanding: outstandingAmong(step, requests) };
}
