// Asks the parser what runs are waiting to know.
import { isDefined, mapAll } from '../common/collections.js';
import { textAt } from '../facts/json.js';
import type { Observation } from '../facts/reports.js';
import type { SqlParser } from '../facts/sql.js';
import type { Step } from '../graph/step.js';
import { Views } from '../graph/views.js';
import type { Head } from '../journal/head.js';
import { statement } from '../neo4j/statements.js';
import { readParse } from './parse-fact.js';
import { questionOf } from './question.js';
import { Previews } from './schemas.js';

const BACKLOG = statement<{ question: string; key: string }>('parsing/backlog');

const RUNS_AT_ONCE = 200;
/** So that one slow statement does not keep back the answers before it. */
const MILLISECONDS_AT_ONCE = 1000;

export interface Answers {
  parses: Observation[];
  /** The last question that was looked at. Absent if none was waiting. */
  last?: string;
}

/** Answers some of the questions that wait, in order, after a given one. The step is only read. */
export async function answerSome(step: Step, parser: SqlParser, { erased }: Head, after: string): Promise<Answers> {
  const waiting = await step.cypher.run(BACKLOG, { after, limit: RUNS_AT_ONCE });
  const previews = new Previews(step, new Views(step));
  const asked = await mapAll(waiting, async ({ key, question: id }) => {
    const run = await step.runs.get(key);
    const question = run && (await questionOf(step, previews, run));
    if (!run?.sql || !question || question.parse) return undefined;
    return { ...question, id, sql: textAt(await step.contents.get(run.sql[1]), 'query') ?? '' };
  });
  const [parses, due]: [Observation[], number] = [[], Date.now() + MILLISECONDS_AT_ONCE];
  for (const { id, key, tables, sql } of asked.filter(isDefined)) {
    const question = key.value;
    const bare = tables.map(({ keys: _, ...table }) => table);
    const answer = await parser.parse({ sql, dialect: question.dialect, defaults: question.defaults, tables: bare });
    parses.push(readParse({ parser: parser.version, afterErasure: erased, question, answer }));
    if (Date.now() > due) return { parses, last: id };
  }
  return { parses, last: waiting.at(-1)?.question };
}
