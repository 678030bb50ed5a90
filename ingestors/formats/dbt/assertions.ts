import { by, isDefined } from '../../../src/base/collections.js';
import { textAt } from '../../../src/base/json.js';
import type { Node, Result } from './artifacts.js';
import { isTable, type Project } from './project.js';

/** Any other status, such as `skipped`, `no-op` or `reused`, says nothing of the data. */
const RAN = new Set(['pass', 'warn', 'fail', 'error']);

export interface DefinedTest {
  assertion: string;
  name: string;
  column?: string;
}

/** An item of the `dataQualityAssertions` facet. */
export interface Assertion extends DefinedTest {
  success: boolean;
  severity?: string;
  actual?: string;
  expected?: string;
}

export interface Outcome {
  test: Node;
  table: Node;
  assertion: Assertion;
}

/** The table that a test is about. A `relationships` test reads two, and is about the one it is declared under. */
function subjectOf(project: Project, test: Node): Node | undefined {
  const parents = project.parentsOf(test);
  const model = textAt(test.test_metadata, 'kwargs', 'model') ?? '';
  const names = [...model.matchAll(/'([^']+)'/g)].map(([, name]) => name);
  const isNamed = ({ name, resource_type }: Node): boolean =>
    name === names.at(-1) && (resource_type === 'source') === model.includes('source(');
  const read = project.tablesReadBy(test).sort(by((node) => node.unique_id));
  return parents.find((parent) => parent.unique_id === test.attached_node) ?? parents.find(isNamed) ?? read.at(-1);
}

export function definitionOf(test: Node): DefinedTest {
  const column = textAt(test.test_metadata, 'kwargs', 'column_name') ?? test.column_name;
  return { assertion: test.test_metadata?.name ?? test.name, name: test.name, column };
}

function assertionOf(test: Node, { status, failures }: Result): Assertion {
  const severity = test.config?.severity?.toLowerCase();
  const threshold = (severity === 'warn' ? test.config?.warn_if : test.config?.error_if) ?? '!= 0';
  return {
    ...definitionOf(test),
    success: status === 'pass',
    severity,
    ...(isDefined(failures) && {
      actual: String(failures),
      expected: threshold.replace(/\s/g, '') === '!=0' ? '0' : threshold,
    }),
  };
}

/** The outcomes of the tests that ran. */
export function outcomesOf(project: Project): Outcome[] {
  return project.ofType('test').flatMap((test) => {
    const result = project.resultOf(test);
    if (!result || !RAN.has(result.status)) return [];
    const table = subjectOf(project, test);
    return table && isTable(table) ? [{ test, table, assertion: assertionOf(test, result) }] : [];
  });
}
