// Has the parser answer the requests that runs wait for. Cypher and stored parses call a request a `question`.
import { flatMapAll, isDefined, mapAll } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { readParse } from '../../model/facts/parse.js';
import { redactMember } from '../../model/facts/redaction/index.js';
import type { Observation } from '../../model/facts/reports.js';
import type { ParserInput, SqlParser, SqlRoutine } from '../../model/facts/sql.js';
import { withExpressionsApart } from '../../model/facts/sql-expressions.js';
import type { Run } from '../../model/runs/run.js';
import type { Head } from '../../store/journal/head.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Step } from '../graph/step.js';
import { Views } from '../graph/views.js';
import { contextOf } from './context.js';
import { type ParseRequest, parseRequestOf } from './parse-request.js';
import { OUTDATED } from './parses.js';
import { Previews } from './schemas.js';

const BACKLOG = statement<WaitingRun>('apply/parsing/backlog');

const RUNS_AT_ONCE = 200;
/** A batch ends after this long, so that one slow statement does not hold back the answers before it. */
const MILLISECONDS_AT_ONCE = 1000;

interface WaitingRun {
  question: string;
  /** The key of one run that waits for the request. */
  key: string;
}

export interface Answers {
  parses: Observation[];
  /** The digest of the last request that was looked at. Absent if none was waiting. */
  last?: string;
}

export async function parserInputOf(step: Step, run: Run, { key, tables }: ParseRequest): Promise<ParserInput> {
  const { dialect, defaults, masks, routines: digests = [] } = key.value;
  const facet = await step.contents.get(run.sql?.[1] ?? '');
  const scanned = await flatMapAll(digests, (digest) => step.contents.get<SqlRoutine[]>(digest));
  const routines = [...(contextOf(facet).routines ?? []), ...scanned];
  // An answer quotes expressions, and SQL that an older release stored may hold secrets that are now kept out.
  const clean = redactMember({ query: textAt(facet, 'query'), dialect }, 'sql');
  return {
    sql: textAt(clean, 'query') ?? '',
    dialect,
    defaults,
    tables: tables.map(({ keys: _, ...table }) => table),
    routines: routines.length > 0 ? routines : undefined,
    masks,
  };
}

async function answer(
  step: Step,
  parser: SqlParser,
  { erased }: Head,
  waiting: readonly WaitingRun[],
): Promise<Answers> {
  const previews = new Previews(step, new Views(step));
  const asked = await mapAll(waiting, async ({ key, question: id }) => {
    const run = await step.runs.get(key);
    const outstanding = run && (await parseRequestOf(step, previews, run))?.outstanding;
    return outstanding && { id, run, due: outstanding };
  });
  const [parses, deadline]: [Observation[], number] = [[], Date.now() + MILLISECONDS_AT_ONCE];
  for (const { id, run, due: outstanding } of asked.filter(isDefined)) {
    const given = withExpressionsApart(await parser.parse(await parserInputOf(step, run, outstanding)));
    parses.push(readParse({ parser: parser.version, afterErasure: erased, question: outstanding.key.value, ...given }));
    if (Date.now() > deadline) return { parses, last: id };
  }
  return { parses, last: waiting.at(-1)?.question };
}

/** Answers one batch of the waiting requests, in order, after a given one. The step is only read. */
export async function answerSome(step: Step, parser: SqlParser, head: Head, after: string): Promise<Answers> {
  return answer(step, parser, head, await step.cypher.run(BACKLOG, { after, limit: RUNS_AT_ONCE }));
}

/** Parses for work that holds the lock. SQL that an older parser answered is left to the backlog, except for `runs`. */
export async function answerUrgent(
  step: Step,
  parser: SqlParser,
  head: Head,
  runs: readonly string[] = [],
): Promise<Observation[]> {
  const waiting = await step.cypher.run(BACKLOG, { after: '', limit: RUNS_AT_ONCE });
  const unanswered = waiting.filter(({ question }) => !question.startsWith(OUTDATED));
  const outstanding = unanswered.length > 0 ? unanswered : runs.map((key) => ({ key, question: OUTDATED }));
  return (await answer(step, parser, head, outstanding)).parses;
}
