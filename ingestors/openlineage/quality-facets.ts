// Test results and row counts.
import { Content } from '../../src/facts/content.js';
import { optionalText, readList, readObject, refuse } from '../../src/facts/input.js';
import type { JsonObject } from '../../src/facts/json.js';
import type { DatasetReport, TestResult } from '../../src/facts/reports.js';

const LONGEST_ACTUAL = 200;
const OUTCOMES = new Map(
  Object.entries({ true: true, pass: true, false: false, fail: false, error: false, warn: false }),
);

function resultOf(test: JsonObject, type: unknown, passed: boolean): TestResult {
  const { name, column, severity, actual, status } = test;
  const shown = typeof actual === 'number' ? String(actual) : optionalText(actual);
  return {
    type: optionalText(type) ?? optionalText(name) ?? 'test',
    name: optionalText(name),
    column: optionalText(column),
    passed,
    warnsOnly: [severity, status].some((word) => /^warn/i.test(optionalText(word) ?? '')) || undefined,
    // A value that differs each night would keep a run from being a repeat.
    actual: passed ? undefined : shown?.slice(0, LONGEST_ACTUAL).toWellFormed(),
  };
}

function contentOf(results: TestResult[]): Pick<DatasetReport, 'tests'> {
  return results.length > 0 ? { tests: new Content(results) } : {};
}

export function readAssertions({ assertions }: JsonObject): Pick<DatasetReport, 'tests'> {
  return contentOf(
    readList(assertions, 'assertions', (item, path) => {
      const test = readObject(item, path);
      const passed = OUTCOMES.get(String(test.success).toLowerCase());
      return resultOf(test, test.assertion, passed ?? refuse(`${path}.success`, 'true or false', test.success));
    }),
  );
}

/** Skipped tests are left out. */
export function readTests({ tests }: JsonObject): Pick<DatasetReport, 'tests'> {
  return contentOf(
    readList(tests, 'tests', readObject).flatMap((test) => {
      const passed = OUTCOMES.get(String(test.status).toLowerCase());
      return passed === undefined ? [] : resultOf(test, test.type, passed);
    }),
  );
}

/** dbt gives -1 where it has no count. */
export function readRowCount({ rowCount: sent }: JsonObject): Pick<DatasetReport, 'rowCount'> {
  const rowCount = typeof sent === 'string' && sent.trim() !== '' ? Number(sent) : sent;
  return typeof rowCount === 'number' && rowCount >= 0 && Number.isFinite(rowCount) ? { rowCount } : {};
}
