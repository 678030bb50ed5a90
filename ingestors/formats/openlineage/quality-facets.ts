// Test results and row counts.
import { isDefined } from '../../../src/base/collections.js';
import { shortDigest } from '../../../src/base/digest.js';
import type { JsonObject } from '../../../src/base/json.js';
import { Content, canonical } from '../../../src/model/facts/content.js';
import {
  optionalText,
  readList,
  readObject,
  readText,
  refuse,
  unlessMalformed,
} from '../../../src/model/facts/input.js';
import type { DatasetReport, TestResult, TestRoster } from '../../../src/model/facts/reports.js';

type Tested = Pick<DatasetReport, 'tests'>;

const LONGEST_ACTUAL = 200;
const OUTCOMES = new Map([
  ...['true', 'pass', 'passed', 'success'].map((word) => [word, true] as const),
  ...['false', 'fail', 'failed', 'failure', 'error', 'warn', 'warning'].map((word) => [word, false] as const),
]);

function variantOf({ params, content, expected }: JsonObject): string | undefined {
  const settings = [params, content, expected].map((one) => canonical(one ?? {}));
  return settings.some((one) => one !== '{}') ? shortDigest(settings.join()) : undefined;
}

function resultOf(test: JsonObject, type: unknown, passed: boolean): TestResult {
  const { name, column, severity, actual, status, success } = test;
  const shown = typeof actual === 'number' ? String(actual) : optionalText(actual);
  return {
    type: optionalText(type) ?? optionalText(name) ?? 'test',
    name: optionalText(name),
    column: optionalText(column),
    variant: optionalText(name) ? undefined : variantOf(test),
    passed,
    warnsOnly: [severity, status, success].some((word) => /^warn/i.test(optionalText(word) ?? '')) || undefined,
    // A passing test's value is dropped: it differs each night, so unchanged results would be stored again.
    actual: passed ? undefined : shown?.slice(0, LONGEST_ACTUAL).toWellFormed(),
  };
}

function reportOf(results: TestResult[]): Tested {
  if (results.length === 0) return {};
  const tests = results.map(({ type, name, column, variant }) => JSON.stringify([type, name, column, variant]));
  return { tests: { selection: shortDigest(tests.sort().join()), results: new Content(results) } };
}

/** Great Expectations' own facet has `expectationType`. A malformed assertion must not hide the failure of another. */
export function readAssertions({ assertions }: JsonObject, warnings: string[]): Tested {
  const results = readList(assertions, 'assertions', (item, path) =>
    unlessMalformed(path, warnings, () => {
      const test = readObject(item, path);
      const passed = OUTCOMES.get(String(test.success).toLowerCase());
      const type = test.assertion ?? test.expectationType;
      return resultOf(test, type, passed ?? refuse(`${path}.success`, 'true or false', test.success));
    }),
  );
  return reportOf(results.filter(isDefined));
}

/** Skipped tests are left out. */
export function readTests({ tests }: JsonObject): Tested {
  return reportOf(
    readList(tests, 'tests', readObject).flatMap((test) => {
      const passed = OUTCOMES.get(String(test.status).toLowerCase());
      return passed === undefined ? [] : resultOf(test, test.type, passed);
    }),
  );
}

function projectOf({ name, job, ids }: JsonObject): TestRoster['project'] {
  const named = readObject(job, 'project.job');
  return {
    name: readText(name, 'project.name'),
    job: {
      namespace: readText(named.namespace, 'project.job.namespace'),
      name: readText(named.name, 'project.job.name'),
    },
    ids: readList(ids, 'project.ids', readText),
  };
}

/** The facet `dbt_tests`, which `ingest dbt` sends. */
export function readRoster(facet: JsonObject): Pick<DatasetReport, 'testRoster'> {
  const tests = readList(facet.tests, 'tests', readObject).map(({ assertion, name, column }) => ({
    type: optionalText(assertion) ?? 'test',
    name: optionalText(name),
    column: optionalText(column),
  }));
  const project = facet.project === undefined ? undefined : projectOf(readObject(facet.project, 'project'));
  return { testRoster: new Content<TestRoster>({ jobs: readList(facet.jobs, 'jobs', readText), project, tests }) };
}

/** dbt gives -1 where it has no count. */
export function readRowCount({ rowCount: sent }: JsonObject): Pick<DatasetReport, 'rowCount'> {
  const rowCount = typeof sent === 'string' && sent.trim() !== '' ? Number(sent) : sent;
  return typeof rowCount === 'number' && rowCount >= 0 && Number.isFinite(rowCount) ? { rowCount } : {};
}
