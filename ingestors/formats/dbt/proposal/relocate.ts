// Gives the nodes of a project that was compiled for another target the names that they have in production.
import { by, groupBy, indexBy, isDefined, unique, uniqueBy } from '../../../../src/base/collections.js';
import { textAt } from '../../../../src/base/json.js';
import type { NodeTable } from '../../../../src/model/facts/listings.js';
import type { Node } from '../artifacts.js';
import { hasPlaceholder } from '../jinja/values.js';
import type { RunSettings } from '../profile.js';
import { Project, tableName } from '../project.js';
import { Renderer } from '../templates/renderer.js';

type TargetSettings = RunSettings['target'];
type Place = Partial<Pick<Node, 'database' | 'schema' | 'alias'>>;

/** What is known of production. */
export interface Production {
  /** Its target, as far as a listing or the profile tells. */
  target: TargetSettings;
  /** The tables of its nodes. Without a listing, any known table with a node's name stands for that node's. */
  tables: readonly NodeTable[];
  /** The project is known to have been compiled for another target. */
  isOther: boolean;
}

const PARTS = ['database', 'schema', 'alias'];
const NAMING = PARTS.map((part) => `{{ generate_${part}_name(config.get('${part}'), model) | trim }}`).join('\n');
const [MOST_GUESSES, SAMPLE] = [5, 50];

function placeIn({ name }: NodeTable): Place & { schema: string } {
  const [alias = '', schema = '', ...database] = name.split('.').toReversed();
  return { database: database.toReversed().join('.') || undefined, schema, alias };
}

function mostCommonFirst<T>(items: readonly T[]): T[] {
  return [...groupBy(items, (item) => JSON.stringify(item)).values()]
    .sort(by(({ length }) => -length))
    .map(([item]) => item);
}

/** Where dbt would build a node for the renderer's target: by the project's naming macros, or else by dbt's own rule. */
function placeOf(renderer: Renderer, node: Node): Place {
  const hasMacros = PARTS.some((part) => renderer.shared.macros.own(`generate_${part}_name`, node.package_name));
  const [only, ...others] = hasMacros ? renderer.renderAll(NAMING, node, { isFirst: false }) : [];
  const text = others.length === 0 ? (only?.text ?? '') : '';
  const parts = text.split('\n');
  const [database, schema, alias] = parts.length === 3 && !hasPlaceholder(text) ? parts : [];
  const usual = [renderer.session.schema, textAt(node.config, 'schema')].filter(isDefined).join('_');
  // A snapshot may name its place outright, for all targets.
  const fixed = (part: string): string | undefined => textAt(node.config, `target_${part}`);
  return {
    database:
      node.database && (fixed('database') ?? database ?? textAt(node.config, 'database') ?? renderer.session.database),
    schema: fixed('schema') ?? schema ?? usual,
    alias: alias ?? node.alias,
  };
}

/** The targets that production may have, judging by where its tables are. */
function guessesAt(project: Project, { target, tables }: Production): TargetSettings[] {
  const guesses = tables.flatMap((table) => {
    const [node, { database, schema }] = [project.byId.get(table.id), placeIn(table)];
    const suffix = `_${textAt(node?.config, 'schema')}`.toLowerCase();
    const base = schema.toLowerCase().endsWith(suffix) ? schema.slice(0, -suffix.length) : schema;
    return node && node.resource_type !== 'source' ? { ...target, database, schema: base } : [];
  });
  return [...(target.schema === undefined ? [] : [target]), ...mostCommonFirst(guesses).slice(0, MOST_GUESSES)];
}

/** Where production has a node, or else most of those in its schema. This cannot see that a change moves the node. */
function placeByListing(project: Project, known: ReadonlyMap<string, NodeTable>, node: Node): Place {
  const alike = known.has(node.unique_id) ? [node] : project.built.filter(({ schema }) => schema === node.schema);
  const places = alike.flatMap(({ unique_id }) => known.get(unique_id) ?? []).map(placeIn);
  return mostCommonFirst(places.map(({ database, schema }) => ({ database, schema })))[0] ?? {};
}

function moved(node: Node, place: Place, quote: string): Node {
  const next = { ...node, ...place };
  if (tableName(next) === tableName(node)) return node;
  const own = node.relation_name === undefined || node.relation_name.includes(quote) ? quote : '';
  const parts = [next.database, next.schema, next.identifier ?? next.alias].filter(isDefined);
  return { ...next, relation_name: parts.map((part) => own + part + own).join('.') };
}

/** A source is where production has it. A new one is in production's database, if it is in this target's. */
function placeOfSource(node: Node, known: NodeTable | undefined, from: TargetSettings, to: TargetSettings): Place {
  const place = known && placeIn(known);
  const isOfTarget = node.database === from.database;
  // A source that the pull request points elsewhere must stay there, so only what follows the target is taken over.
  if (place && place.alias === (node.identifier ?? node.name) && (isOfTarget || place.schema === node.schema)) {
    const isNamedByTarget = [from.name, from.schema].some((part) => part && node.schema?.includes(part));
    return { database: place.database, schema: isNamedByTarget ? place.schema : node.schema };
  }
  return isOfTarget && node.database ? { database: to.database } : {};
}

function withNames(sql: string | undefined, renames: readonly [from: string, to: string][]): string | undefined {
  if (sql === undefined || renames.length === 0) return sql;
  const names = new Map(renames);
  const pattern = unique(names.keys())
    .map((name) => name.replace(/\W/g, '\\$&'))
    .join('|');
  return sql.replace(new RegExp(`(?<![\\w.])(?:${pattern})(?!\\w)`, 'g'), (name) => names.get(name) ?? name);
}

/** The project as it would be compiled for production, and that target. Undefined if no guess at it fits any table. */
export function relocated(
  project: Project,
  settings: RunSettings,
  production: Production,
): { project: Project; settings: RunSettings } | undefined {
  const names = new Set(production.tables.map(({ name }) => name.toLowerCase()));
  const ids = new Set(production.tables.map(({ id }) => id));
  const shared = project.built.filter((node) => ids.has(node.unique_id));
  const sample = unique([...uniqueBy(shared, (node) => textAt(node.config, 'schema')), ...shared]).slice(0, SAMPLE);
  const scored = guessesAt(project, production).map((target) => {
    const renderer = new Renderer(project, {
      ...settings,
      target: { searchPath: settings.target.searchPath, ...target },
    });
    const hits = sample.filter((node) => names.has(tableName({ ...node, ...placeOf(renderer, node) }).toLowerCase()));
    return { renderer, score: hits.length };
  });
  const [best] = scored.sort(by(({ score }) => -score));
  if (!best || (best.score === 0 && !production.isOther)) return undefined;

  const { renderer } = best;
  const [compiled, known] = [new Renderer(project, settings), indexBy(production.tables, ({ id }) => id)];
  const place = (node: Node): Place => {
    if (node.resource_type === 'source') {
      return placeOfSource(node, known.get(node.unique_id), compiled.session, renderer.session);
    }
    // The naming rule is trusted only where it also gives the schema that dbt gave.
    const isExplained = best.score > 0 && placeOf(compiled, node).schema === node.schema;
    return isExplained ? placeOf(renderer, node) : placeByListing(project, known, node);
  };
  const nodes = [...project.tables.values(), project.ofType('operation')].flat();
  const placed = new Map(nodes.map((node) => [node, moved(node, place(node), renderer.shared.quote)]));
  const rewritten = (node: Node): Node => {
    const renames = [node, ...project.tablesReadBy(node)].flatMap((table): [string, string][] => {
      const [before, after] = [table.relation_name, placed.get(table)?.relation_name];
      return before && after && before !== after ? [[before, after]] : [];
    });
    const extra_ctes = node.extra_ctes.map((cte) => ({ ...cte, sql: withNames(cte.sql, renames) }));
    return {
      ...(placed.get(node) ?? node),
      compiled_code: withNames(node.compiled_code ?? node.compiled_sql, renames),
      extra_ctes,
    };
  };
  const all = (byId: Record<string, Node>): Record<string, Node> =>
    Object.fromEntries(Object.entries(byId).map(([id, node]) => [id, rewritten(node)]));
  const { manifest } = project.target;
  return {
    project: new Project({
      ...project.target,
      manifest: { ...manifest, nodes: all(manifest.nodes), sources: all(manifest.sources) },
    }),
    settings: { ...settings, target: renderer.session },
  };
}
