// Picks the datasets and jobs whose rules a commit must evaluate. A repeated run must cost no Cypher statement.

import type { Step } from '../../apply/graph/step.js';
import type { Touched } from '../../apply/graph/touched.js';
import { difference, flatMapAll, isDefined, mapAll, unique } from '../../base/collections.js';
import type { FindingCounts } from '../../model/findings/finding.js';
import type { Policy } from '../../model/policy/format.js';
import { allSelectorTargets } from '../../query/policy/selector-targets.js';
import { type DatasetSubject, kindOf, type Subject } from '../../store/documents/subjects.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { mayApply, rulesFor } from '../policy/selection.js';
import { type Rule, requirementsOf } from '../requirements/index.js';

const WITH_FINDINGS = statement<{ key: string }>('rules/findings/holders');
const UNCERTIFIED = statement<{ key: string }>('rules/findings/uncertified');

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

/** The names that a commit's runs may have put in breach, or whose findings a run can resolve. */
async function dueAfterRuns(step: Step, { rules = [] }: Policy, touched: Touched): Promise<Subject[]> {
  const subjectAt = async (key: string): Promise<Subject> => (await step.records.get<Subject>(key)) as Subject;
  const suspects = await flatMapAll(rules, (rule) =>
    flatMapAll(requirementsOf(rule, 'runs'), async (requirement) => {
      const subjects = await mapAll(await requirement.suspectsIn(step, touched, requirement.value), subjectAt);
      return subjects.filter((subject) => mayCover([rule], subject));
    }),
  );
  const ended = [...touched.runs].filter(({ endings }) => endings.length > 0);
  const reported = [
    ...ended.flatMap(({ job, outputs }) => [job, ...outputs].map(({ key }) => key)),
    ...touched.tested,
    ...touched.counted.map(({ name }) => name),
  ];
  const withFindings = await flatMapAll(reported, async (key) => {
    const first = await subjectAt(assetKeyOf(await subjectAt(key)));
    return first.watchedFindings?.length ? [first] : [];
  });
  const unusual = touched.counted.filter(({ usual }) => usual !== undefined);
  return [...suspects, ...withFindings, ...(await mapAll(unusual, ({ name }) => subjectAt(name)))];
}

/** The keys of the datasets and jobs whose rules and unresolved findings must be looked at. */
export async function dirtyAssetsOf(
  step: Step,
  policy: Policy,
  touched: Touched,
  counts: FindingCounts,
): Promise<string[]> {
  if (touched.everything) return (await allSelectorTargets(step.cypher)).map(({ key }) => key);
  const [hasRules, hasFindings] = [Boolean(policy.rules?.length), counts.standing > 0];
  const changed = [...touched.assets];
  const filed = hasFindings && !hasRules ? await runRows(step.cypher, WITH_FINDINGS, changed) : [];
  const isQuiet = !hasRules && !hasFindings && touched.counted.length === 0;
  const breaking = await mapAll(changed.length > 0 ? counts.breaking : [], async (number) => {
    const finding = await step.findings.get(String(number));
    return finding && step.records.get<Subject>(finding.subject);
  });
  const uncertified = touched.certifies ? await step.cypher.run(UNCERTIFIED) : [];
  return unique([
    ...touched.toEvaluate,
    ...uncertified.map(({ key }) => key),
    ...(hasRules ? await withoutExempt(step, policy, touched) : filed.map(({ key }) => key)),
    ...(hasFindings ? touched.regrouped : []),
    ...[...breaking.filter(isDefined), ...(isQuiet ? [] : await dueAfterRuns(step, policy, touched))].map(assetKeyOf),
  ]);
}
