// Digests of a node, by which the gate tells whether a pull request has changed it.
import { getOrAdd, groupBy } from '../../../src/base/collections.js';
import { keyOf } from '../../../src/base/digest.js';
import { dig } from '../../../src/base/json.js';
import { fingerprintOf } from '../../../src/model/checks/fingerprint.js';
import type { Node } from './artifacts.js';
import { definitionOf } from './assertions.js';
import { isEphemeral, rawCodeOf, tableName } from './project.js';
import { declarations } from './tables.js';
import type { Renderer } from './templates/renderer.js';

/** The settings that decide what a node writes. Others, such as its grants, often differ by target. */
const SETTINGS = ['materialized', 'incremental_strategy', 'on_schema_change', 'unique_key', 'updated_at', 'sql_header'];
const VARIABLE = /\bvar\s*\(\s*["']([^"']+)/g;

export class Digests {
  private readonly ofNodes = new Map<Node, string>();
  private readonly sources = new Map<Node, string[]>();
  private readonly ofSources = new Map<string, { digest: string; variables: string[] }>();
  private readonly tests: Map<string, Node[]>;

  constructor(private readonly renderer: Renderer) {
    const uses = renderer.shared.project
      .ofType('test')
      .flatMap((test) => (test.depends_on?.nodes ?? []).map((id) => ({ id, test })));
    this.tests = new Map([...groupBy(uses, ({ id }) => id)].map(([id, own]) => [id, own.map(({ test }) => test)]));
  }

  testsOf(node: Node): Node[] {
    return this.tests.get(node.unique_id) ?? [];
  }

  /** The node's template and hooks, with the macros that they may call. */
  sourcesOf(node: Node): string[] {
    const hooks = [node.config?.['pre-hook'], node.config?.['post-hook']].flatMap((some) => some ?? []);
    const { macros } = this.renderer.shared;
    return getOrAdd(this.sources, node, () =>
      [rawCodeOf(node), ...hooks].flatMap((text) => macros.sourcesBehind(text)),
    );
  }

  /** All that the project's files say of a node. It needs no compiled SQL. */
  code(node: Node): string {
    const { project, variables } = this.renderer.shared;
    return getOrAdd(this.ofNodes, node, () => {
      const sources = this.sourcesOf(node).map((source) =>
        getOrAdd(this.ofSources, source, () => ({
          digest: keyOf(source),
          variables: [...source.matchAll(VARIABLE)].map(([, name = '']) => name),
        })),
      );
      return keyOf(
        sources.map(({ digest }) => digest),
        sources.flatMap((source) => source.variables).map((name) => variables.declared(node, name)),
        SETTINGS.map((setting) => dig(node.config, setting)),
        isEphemeral(node) ? '' : tableName(node),
        project
          .parentsOf(node)
          .map((parent) => (isEphemeral(parent) ? this.code(parent) : tableName(parent)))
          .sort(),
        declarations(project, [node]),
        this.testsOf(node).map(definitionOf),
      );
    });
  }
}

export function sqlDigest(sql: string): string {
  return keyOf(fingerprintOf(sql));
}
