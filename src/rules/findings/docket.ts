// Which datasets and jobs a commit must judge. A run that only repeats itself must cost no statement.

import type { Step } from '../../apply/graph/step.js';
import type { Touched } from '../../apply/graph/touched.js';
import { difference, flatMapAll, isDefined, mapAll, unique } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { fingerprintOf } from '../../model/checks/fingerprint.js';
import type { Register } from '../../model/findings/finding.js';
import type { Policy, Rule } from '../../model/policy/format.js';
import type { Run } from '../../model/runs/run.js';
import { isCertified } from '../../query/checks/checks.js';
import { allHolders } from '../../query/policy/holders.js';
import { type DatasetSubject, kindOf, type Subject } from '../../store/documents/subjects.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { mayApply, rulesFor } from '../policy/selection.js';
import { isOutOfBounds } from './run-rules.js';

const WITH_FINDINGS = statement<{ key: string }>('findings/holders');
const UNCERTIFIED = statement<{ key: string }>('findings/uncertified');

function assetKeyOf(subject: Subject): string {
  return (subject as DatasetSubject).dataset ?? subject.key;
}

function isLinked(subject: Subject): boolean {
  return ((subject as DatasetSubject).links?.length ?? 0) > 0;
}

/** A selector may mean a dataset by another of its names. */
function mayCover(rules: readonly Rule[], subject: Subject): boolean {
  return rules.some((rule) => isLinked(subject) || mayApply(rule, kindOf(subject), [subject]));
}

/** A new asset has no findings yet, so it need not be read back if no rule can apply to it. */
async function withoutExempt(step: Step, policy: Policy, { assets, created }: Touched): Promise<string[]> {
  const exempt = await flatMapAll(created, async (key) => {
    const subject = (await step.records.get<Subject>(key)) as Subject;
    const isCovered =
      step.cache.unlabelled.get(key) && !isLinked(subject)
        ? rulesFor(policy, { key, kind: 'dataset', names: [subject], tags: [] }).length > 0
        : mayCover(policy.rules ?? [], subject);
    return isCovered ? [] : [key];
  });
  return difference([...assets], exempt);
}

async function uncertifiedUnder(step: Step, rules: readonly Rule[], { sql }: Run): Promise<Rule[]> {
  if (!sql || rules.length === 0) return [];
  const fingerprint = await step.contents.gist(sql[1], 'fingerprint', (facet) =>
    fingerprintOf(textAt(facet, 'query') ?? ''),
  );
  return flatMapAll(rules, async (rule) =>
    (await isCertified(step.records, fingerprint, rule.certifiedFor ?? '')) ? [] : [rule],
  );
}

async function dueAfterRuns(step: Step, policy: Policy, { runs, tested, counted }: Touched): Promise<Subject[]> {
  const rules = policy.rules ?? [];
  const [certifying, testing] = [
    rules.filter(({ certifiedFor }) => certifiedFor),
    rules.filter(({ requireTests }) => requireTests),
  ];
  const subjectAt = async (key: string): Promise<Subject> => (await step.records.get<Subject>(key)) as Subject;
  const dueIf = async (key: string, broken: readonly Rule[], isOdd: boolean = false): Promise<Subject[]> => {
    const subject = await subjectAt(key);
    const first = assetKeyOf(subject) === key ? subject : await subjectAt(assetKeyOf(subject));
    return isOdd || first.watchedFindings?.length || mayCover(broken, subject) ? [subject] : [];
  };
  return [
    ...(await flatMapAll(runs, async (run) => {
      const broken = await uncertifiedUnder(step, certifying, run);
      if (broken.length === 0 && run.endings.length === 0) return [];
      return flatMapAll([run.job, ...run.outputs], ({ key }) => dueIf(key, broken));
    })),
    ...(await flatMapAll(tested, (key) => dueIf(key, testing))),
    ...(await flatMapAll(counted, (volume) =>
      dueIf(
        volume.name,
        rules.filter((rule) => isOutOfBounds(rule, volume)),
        volume.usual !== undefined,
      ),
    )),
  ];
}

/** The keys of the datasets and jobs whose rules and standing findings must be looked at. */
export async function docketOf(step: Step, policy: Policy, touched: Touched, register: Register): Promise<string[]> {
  if (touched.everything) return (await allHolders(step.cypher)).map(({ key }) => key);
  const [hasRules, hasFindings] = [Boolean(policy.rules?.length), register.standing > 0];
  const changed = [...touched.assets];
  const filed = hasFindings && !hasRules ? await runRows(step.cypher, WITH_FINDINGS, changed) : [];
  const isQuiet = !hasRules && !hasFindings && touched.counted.length === 0;
  const breaking = await mapAll(changed.length > 0 ? register.breaking : [], async (number) => {
    const finding = await step.findings.get(String(number));
    return finding && step.records.get<Subject>(finding.subject);
  });
  const uncertified = touched.certifies ? await step.cypher.run(UNCERTIFIED) : [];
  return unique([
    ...touched.due,
    ...uncertified.map(({ key }) => key),
    ...(hasRules ? await withoutExempt(step, policy, touched) : filed.map(({ key }) => key)),
    ...(hasFindings ? touched.regrouped : []),
    ...[...breaking.filter(isDefined), ...(isQuiet ? [] : await dueAfterRuns(step, policy, touched))].map(assetKeyOf),
  ]);
}
