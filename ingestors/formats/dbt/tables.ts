// What a project says of its tables, as facets.
import { groupBy, isDefined, type NonEmpty, unique } from '../../../src/base/collections.js';
import { textAt } from '../../../src/base/json.js';
import type { Node } from './artifacts.js';
import type { DatasetFacets } from './facets.js';
import { isTooLong, ownersOf, tagsOf } from './labels.js';
import { inSchemaOf, type Project, tableName } from './project.js';

const KINDS = new Map([
  ['view', 'VIEW'],
  ['materialized_view', 'VIEW'],
  ...['table', 'incremental', 'seed', 'snapshot'].map((materialized) => [materialized, 'TABLE'] as const),
]);

/** The tags and owners of a table. Empty lists are sent too, since that ends an earlier declaration. */
export function declarations(project: Project, nodes: readonly Node[]): DatasetFacets {
  const owners = unique(nodes.flatMap((node) => ownersOf(node, project.target.manifest.groups)));
  return {
    tags: { tags: nodes.flatMap(tagsOf).filter((tag) => !isTooLong(tag)) },
    ownership: { owners: owners.map((name) => ({ name })) },
  };
}

export function descriptions(project: Project, nodes: NonEmpty<Node>): DatasetFacets {
  const { type, comment } = project.cataloguedTable(tableName(nodes[0]))?.metadata ?? {};
  const description = nodes.map((node) => node.description).find(isDefined) ?? comment;
  const datasetType =
    KINDS.get(textAt(nodes[0].config, 'store_failures_as') ?? nodes[0].config?.materialized ?? '') ??
    (type && /view/i.test(type) ? 'VIEW' : type && 'TABLE');
  return {
    documentation: description !== undefined && { description },
    datasetType: datasetType !== undefined && { datasetType },
  };
}

/**
 * dbt-ol calls a source by its name, even where its `identifier` names another table. This gives the real table of each
 * such name, unless the name could mean two.
 */
export function misnamedSources(project: Project): [name: string, table: string][] {
  const byName = groupBy(project.sources, (source) => inSchemaOf(source, source.name));
  return [...byName].flatMap(([name, sources]): [string, string][] => {
    const tables = unique(sources.map(tableName));
    return project.tables.has(name) || tables.length > 1 ? [] : [[name, tableName(sources[0])]];
  });
}
