// The answers that the journal has, by question.
import type { ParseReport } from '../facts/reports.js';
import type { Step } from '../graph/step.js';
import type { Caused } from '../intake/job-events.js';
import { runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { KnownParse, Run } from '../runs/run.js';

const WAITING = statement<{ key: string; question: string }>('parsing/waiting');

const recordKey = (question: string): string => `parse ${question}`;

export function knownParse(step: Step, question: string): Promise<KnownParse | undefined> {
  return step.records.get<KnownParse>(recordKey(question));
}

/** The first answer to a question counts. The runs that waited for it make their claims again. */
export async function takeParses(step: Step, parses: readonly Caused<ParseReport>[]): Promise<void> {
  await step.records.preload(parses.map(({ report }) => recordKey(report.question.digest)));
  const answered = new Map<string, Caused<ParseReport>>();
  for (const parse of parses) {
    const { report, cause } = parse;
    if (await knownParse(step, report.question.digest)) continue;
    const known: KnownParse = { fact: cause.fact, answer: step.contents.add(report.answer) };
    step.records.put(recordKey(report.question.digest), known);
    answered.set(report.question.digest, parse);
  }
  const waiting = await runRows(step.cypher, WAITING, [...answered.keys()]);
  await step.runs.preload(waiting.map(({ key }) => key));
  for (const { key, question } of waiting) {
    const run = (await step.runs.get(key)) as Run;
    step.awaitSql(run, (answered.get(question) as Caused<ParseReport>).cause);
  }
}
