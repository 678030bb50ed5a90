// Warns of what a target folder lacks, and says what to do about it.

import { unique } from '../../../src/base/collections.js';
import { LIMITS } from '../../../src/base/limits.js';
import { count, listed } from '../../../src/base/text.js';
import type { Node } from './artifacts.js';
import type { Build } from './jobs.js';
import { isTooLong, tagsOf } from './labels.js';
import { isTable, type Project } from './project.js';
import type { NoSql } from './sql.js';

const NO_CATALOG =
  'there is no catalog.json beside it, so column types and the columns of `select *` are unknown. Run `dbt docs generate`';

function about(names: readonly string[], noun: string, message: (subject: string) => string): string[] {
  return names.length > 0 ? [message(`${count(names.length, noun)} (${listed(names)})`)] : [];
}

function missingTaggedColumns(project: Project, node: Node): string[] {
  const table = project.catalogued(node);
  const present = new Set(Object.values(table?.columns ?? {}).map(({ name }) => name.toLowerCase()));
  const tagged = unique(tagsOf(node).flatMap(({ field }) => field ?? []));
  const strays = table ? tagged.filter((name) => !present.has(name.toLowerCase())) : [];
  return strays.map((name) => `${node.name}.${name}`);
}

export function warningsOf(project: Project, builds: readonly Build[]): string[] {
  const lacking = (reason: NoSql): string[] =>
    builds.flatMap(({ node, lacking: why }) => (why === reason ? node.name : []));
  const tables = project.nodes.filter(isTable);
  const overlong = [...tables, ...project.ofType('exposure')].flatMap((node) =>
    tagsOf(node)
      .filter(isTooLong)
      .map(({ key }) => `${node.name}: ${key.slice(0, 40)}`),
  );
  return [
    ...(project.target.catalog ? [] : [NO_CATALOG]),
    ...about(
      lacking('uncompiled'),
      'model',
      (models) =>
        `no compiled SQL, and so no new column edges, for ${models}. Run \`dbt compile\` or \`dbt docs generate\``,
    ),
    ...about(
      lacking('unbuilt'),
      'model',
      (models) => `no new column edges for ${models} that failed or were skipped in this run`,
    ),
    ...about(lacking('python'), 'Python model', (models) => `no column edges for ${models}`),
    ...about(
      tables.flatMap((node) => missingTaggedColumns(project, node)),
      'tagged column',
      (columns) => `the catalog lacks ${columns}. Check the spelling, or run \`dbt docs generate\``,
    ),
    ...about(overlong, 'tag', (tags) => `left out ${tags} of more than ${LIMITS.labelLength} characters`),
  ];
}
