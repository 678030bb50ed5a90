// What would stop dbt itself from building a change, and the server cannot see.
import { flatMapAll, unique } from '../../../../src/base/collections.js';
import { textAt } from '../../../../src/base/json.js';
import { listed } from '../../../../src/base/text.js';
import type { SqlColumn } from '../../../../src/model/facts/sql.js';
import { fold } from '../../../../src/model/schemas/spellings.js';
import { mentions, wordsIn } from '../../../sql/syntax/mentions.js';
import type { Node } from '../artifacts.js';
import type { Digests } from '../digests.js';
import { compiledCodeOf, rawCodeOf } from '../project.js';
import { rendered } from '../sql.js';
import type { Renderer } from '../templates/renderer.js';
import type { NextBuild, NextBuilds } from './next-build.js';

export interface Obstacle {
  node: Node;
  message: string;
  /** It is certain to break the build. */
  breaks?: boolean;
}

function missingFrom(columns: readonly SqlColumn[], others: readonly SqlColumn[]): string[] {
  const names = new Set(others.map(({ name }) => fold(name)));
  return columns.flatMap(({ name, parent }) => (parent || names.has(fold(name)) ? [] : name));
}

/** An incremental model keeps its table's columns, unless `on_schema_change` says otherwise. */
function ofIncremental({ shared: { project } }: Renderer, node: Node, { before, after }: NextBuild): Obstacle[] {
  if (node.config?.materialized !== 'incremental' || node.config.full_refresh || !before || !after) return [];
  const mode = textAt(node.config, 'on_schema_change') ?? 'ignore';
  const isRead = (name: string): boolean =>
    project.nodes.some(
      (other) =>
        other.depends_on?.nodes.includes(node.unique_id) &&
        mentions(wordsIn(compiledCodeOf(other) ?? rawCodeOf(other)), name),
    );
  const added = missingFrom(after, before).filter((name) => mode === 'fail' || (mode === 'ignore' && isRead(name)));
  const columns = [...added, ...(mode === 'fail' || mode === 'ignore' ? missingFrom(before, after) : [])];
  const message = `The incremental model ${node.name} needs a full refresh, or another on_schema_change, for ${listed(columns)}.`;
  return columns.length > 0 ? [{ node, message }] : [];
}

async function ofTest(renderer: Renderer, builds: NextBuilds, test: Node): Promise<Obstacle[]> {
  const sql = rendered(renderer, test) ?? compiledCodeOf(test);
  const { gaps = [] } = sql === undefined ? {} : await builds.parse(test, sql);
  const missing = gaps.filter(({ kind }) => kind === 'UNKNOWN_COLUMN');
  return missing.map(({ message }) => ({
    node: test,
    message: `The test ${test.name} would break. ${message}`,
    breaks: true,
  }));
}

export async function obstaclesTo(renderer: Renderer, digests: Digests, builds: NextBuilds): Promise<Obstacle[]> {
  const tests: Node[] = [];
  const ofModels = await flatMapAll(renderer.shared.project.built, async (node) => {
    const build = await builds.of(node);
    if (build.hasOtherColumns) tests.push(...digests.testsOf(node));
    const why =
      node.language === 'python'
        ? 'is in Python, and has changed'
        : 'cannot be rendered here as production would compile it';
    const unread = build.isUnread ? [{ node, message: `The model ${node.name} ${why}.` }] : [];
    return [...unread, ...ofIncremental(renderer, node, build)];
  });
  return [...ofModels, ...(await flatMapAll(unique(tests), (test) => ofTest(renderer, builds, test)))];
}
