import { least } from '../../base/collections.js';
import { listed } from '../../base/text.js';
import { listOf, several, text } from '../../model/policy/fields.js';
import { fits } from '../../model/policy/patterns.js';
import { isBlocking, type Test, testName, testsOf } from '../../query/runs/tests.js';
import type { Requirement } from './requirement.js';

function isNamed(pattern: string, test: Test): boolean {
  return [testName(test), testName({ ...test, name: undefined }), test.type].some((name) => fits(pattern, name));
}

export const requireTests: Requirement<string | string[]> = {
  schema: several(text, 'Each pattern needs a test, and all that it matches must pass. * is every test.'),
  kind: 'TESTS',
  appliesToJobs: false,
  staleOn: 'runs',
  suspectsIn: async (_, { tested }) => [...tested],
  async evaluate({ reader }, asset, wanted) {
    const [tests, patterns] = [await testsOf(reader, asset), listOf(wanted)];
    // A test that only warns counts where a rule asks for it by name.
    const failed = tests.filter((test) =>
      patterns.some((pattern) => (pattern === '*' ? isBlocking(test) : !test.passed && isNamed(pattern, test))),
    );
    const missing = patterns.filter((pattern) => !tests.some((test) => isNamed(pattern, test)));
    const faults = [
      failed.length > 0 && `fails ${listed(failed.map(testName))}`,
      missing.length > 0 && (tests.length > 0 ? `has no test ${listed(missing)}` : 'has no test results'),
    ].filter(Boolean);
    if (faults.length === 0) return [];
    const causedAt = failed.length > 0 ? least(failed.map(({ at }) => at)) : undefined;
    return [{ asset, message: `${asset.state.name} ${faults.join(', and ')}.`, causedAt }];
  },
};
