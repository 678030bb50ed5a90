// Keeps the journalled answers of the parser, by request. Cypher and stored parses call a request a `question`.

import { keysOf } from '../../base/fields.js';
import type { ParseReport } from '../../model/facts/reports.js';
import type { KnownParse, Run } from '../../model/runs/run.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Step } from '../graph/step.js';
import type { Caused } from '../intake/job-events.js';

const WAITING = statement<{ key: string; question: string }>('apply/parsing/waiting');

/** Prefixes a request that only an older parser has answered. It sorts after every digest, so those wait longest. */
export const OUTDATED = '~';

const recordKey = (question: string): string => `parse ${question}`;

export function knownParse(step: Step, question: string): Promise<KnownParse | undefined> {
  return step.records.get<KnownParse>(recordKey(question));
}

/** The first answer of the newest parser counts. The runs that waited for it make their claims again. */
export async function applyParses(step: Step, parses: readonly Caused<ParseReport>[]): Promise<void> {
  await step.records.preload(parses.map(({ report }) => recordKey(report.question.digest)));
  const answered = new Map<string, Caused<ParseReport>>();
  for (const parse of parses) {
    const { question, answer, release } = parse.report;
    const earlier = await knownParse(step, question.digest);
    if (earlier && earlier.release >= release) continue;
    const known: KnownParse = { fact: parse.cause.fact, answer: step.contents.add(answer), release };
    step.records.put(recordKey(question.digest), known);
    answered.set(question.digest, parse);
    if (earlier) answered.set(OUTDATED + question.digest, parse);
  }
  const waiting = await runRows(step.cypher, WAITING, [...answered.keys()]);
  await step.runs.preload(keysOf(waiting));
  for (const { key, question } of waiting) {
    const run = (await step.runs.get(key)) as Run;
    step.awaitSql(run, (answered.get(question) as Caused<ParseReport>).cause);
  }
}
