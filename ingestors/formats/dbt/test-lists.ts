// Which tests a project has of each table, so that the server can drop the results of those that were deleted.
import { groupBy, unique } from '../../../src/base/collections.js';
import type { Name } from '../../../src/model/facts/reports.js';
import { definitionOf } from './assertions.js';
import type { DatasetFacets } from './facets.js';
import { freshnessTest, mayCheckFreshness } from './freshness.js';
import { freshnessJob, testJobs } from './job-names.js';
import { type Project, tableName } from './project.js';

/** dbt-ol reports a test on any table that the test reads, so each of those tables lists the test. */
export function testListsOf(project: Project, job: Name): (table: string) => DatasetFacets {
  const uses = project.ofType('test').flatMap((test) => project.tablesReadBy(test).map((table) => ({ test, table })));
  const byTable = groupBy(uses, ({ table }) => tableName(table));
  return (table) => {
    const nodes = project.tables.get(table) ?? [];
    const packages = [project.name, ...nodes.flatMap((node) => node.package_name ?? [])];
    const sources = nodes.filter((node) => node.resource_type === 'source');
    return {
      dbt_tests: {
        jobs: unique([
          ...nodes.flatMap(testJobs),
          ...sources.map(freshnessJob),
          ...packages.map((name) => `test.${name}.*`),
        ]),
        project: { name: project.name, job, ids: nodes.map((node) => node.unique_id) },
        tests: [
          ...(byTable.get(table) ?? []).map(({ test }) => definitionOf(test)),
          ...sources.filter(mayCheckFreshness).map(freshnessTest),
        ],
      },
    };
  };
}
