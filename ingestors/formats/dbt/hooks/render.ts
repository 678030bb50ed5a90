// The SQL that a project runs besides its models' own: hooks, and what `run_query` is given.
import { by, groupBy, unique } from '../../../../src/base/collections.js';
import { textAt } from '../../../../src/base/json.js';
import type { Node } from '../artifacts.js';
import { jobPrefixOf } from '../job-names.js';
import { compiledCodeOf, inSchemaOf, rawCodeOf } from '../project.js';
import type { Renderer, Rendering } from '../templates/renderer.js';

/** SQL that runs in one session. Any of it may have placeholders. */
export interface Hooks {
  /** The model that has the hooks, or the first operation of `on-run-start` or `on-run-end`. */
  node: Node;
  /** The path that the hooks' jobs are named after. */
  path: string;
  templates: string[];
  /** What runs before the node's own SQL, and after it. */
  before: string[];
  after: string[];
  /** The SQL that runs only if a variable that is not set here was set where dbt ran. */
  unlikely: string[];
  named: Node[];
}

/** `after_commit` and its like wrap a hook in JSON. */
function unwrapped(text: string): string {
  try {
    return /^\s*\{\s*"/.test(text) ? (textAt(JSON.parse(text), 'sql') ?? text) : text;
  } catch {
    return text;
  }
}

function renderingsOf(renderer: Renderer, template: string, node: Node): Rendering[] {
  const [later = [], first = []] = [false, true].map((isFirst) =>
    renderer.renderAll(unwrapped(template), node, { isFirst }),
  );
  // A relation that does not exist yet renders as `None`. Such SQL would fail, so a first run cannot have had it.
  const all = [...later, ...first.filter(({ text, executed }) => !/\bNone\b/.test([text, ...executed].join()))];
  return all.flatMap((rendering) => {
    const inner = unwrapped(rendering.text);
    if (inner === rendering.text) return [rendering];
    return [{ ...rendering, text: '' }, ...renderer.renderAll(inner, node, { isFirst: false })];
  });
}

function sqlIn(renderings: readonly Rendering[], isUnlikely: boolean = false): string[] {
  const chosen = renderings.filter((rendering) => rendering.isUnlikely === isUnlikely);
  // The statements of one rendering stay together, since they may pass rows through a temporary table.
  const scripts = chosen.map(({ executed, text }) => [...executed, text].filter((sql) => sql.trim()).join('\n;\n'));
  return unique(scripts.filter(Boolean));
}

function hooksOf(node: Node, path: string, templates: string[], before: Rendering[], after: Rendering[]): Hooks {
  const all = [...before, ...after];
  const named = unique(all.flatMap((rendering) => rendering.named));
  return { node, path, templates, before: sqlIn(before), after: sqlIn(after), unlikely: sqlIn(all, true), named };
}

export function hooksOfNode(renderer: Renderer, node: Node): Hooks {
  const { 'pre-hook': pre = [], 'post-hook': post = [] } = node.config ?? {};
  const render = (templates: string[]): Rendering[] =>
    templates.flatMap((template) => renderingsOf(renderer, template, node));
  const body = node.language !== 'python' && renderer.shared.macros.mayQuery(rawCodeOf(node)) ? [rawCodeOf(node)] : [];
  const queries = render(body).map((rendering) => ({ ...rendering, text: '', named: [] }));
  const path = `${jobPrefixOf(node)}.hooks`;
  return hooksOf(node, path, [...pre, ...post], [...queries, ...render(pre)], render(post));
}

/**
 * Falls back on dbt's compiled SQL where a rendering is unsure. That SQL lacks `run_query` calls, and often `results`.
 */
function renderingsOfOperation(renderer: Renderer, node: Node): Rendering[] {
  const compiled = compiledCodeOf(node)?.trim();
  return renderingsOf(renderer, rawCodeOf(node), node).map((rendering) => {
    const isKnown = renderer.shared.unknowns.within(rendering.text).every(({ traits }) => traits.isRunMetadata);
    const isSettled = compiled !== undefined || renderer.shared.project.hasRun(node);
    const text = isSettled && (!isKnown || rendering.isUnlikely) ? unwrapped(compiled ?? '') : rendering.text;
    return { ...rendering, text };
  });
}

/** The project's `on-run-start` hooks as one session, and its `on-run-end` hooks as another. */
export function hooksOfRun(renderer: Renderer): Hooks[] {
  const { project } = renderer.shared;
  const operations = project.ofType('operation').sort(by(({ index }) => index ?? 0));
  const moments = groupBy(operations, ({ name }) => (name.includes('on-run-start') ? 'on-run-start' : 'on-run-end'));
  return [...moments].map(([moment, nodes]) => {
    const renderings = nodes.flatMap((node) => renderingsOfOperation(renderer, node));
    return hooksOf(nodes[0], inSchemaOf(nodes[0], `${project.name}.${moment}`), nodes.map(rawCodeOf), [], renderings);
  });
}
