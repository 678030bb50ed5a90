// The variables and functions that dbt gives a template, as far as they can be known without a warehouse.
import { getOrAdd } from '../../../../src/base/collections.js';
import { dig, isObject } from '../../../../src/base/json.js';
import type { MacroSource, Node } from '../artifacts.js';
import { Scope } from '../jinja/evaluate.js';
import type { Interpreter } from '../jinja/interpreter.js';
import type { Unknowns } from '../jinja/unknowns.js';
import { type Callable, fromJson, Instance, lookUp, textOf, type Value, withParameters } from '../jinja/values.js';
import { cteOf, isEphemeral, type Project, tableName } from '../project.js';
import { languageOf, nothing } from './language.js';
import type { Macros } from './macros.js';
import { columnClassOf, columnsOf, Relation, relationMaker, relationOf } from './relations.js';
import type { Variables } from './variables.js';

export interface Shared {
  project: Project;
  macros: Macros;
  variables: Variables;
  unknowns: Unknowns;
  /** The character around each part of a relation's name. */
  quote: string;
}

const RENDERED_ARGUMENT = /^\s*(?:env_var|ref|var|source)\s*\(.+\)\s*$/s;

/** The names that are available during one rendering of one node's template. */
export class Context {
  /** The SQL that the template passed to `run_query` and `statement`. */
  readonly executed: string[] = [];
  /** The nodes that the template asked `ref` and `source` for. */
  readonly named = new Set<Node>();
  readonly scope: Scope = new Scope((name) => getOrAdd(this.found, name, () => this.find(name)));
  private readonly found = new Map<string, Value>();
  private readonly results = new Map<string, Value>();
  private readonly builtins: Record<string, Value>;

  /** `isFirst` stands for a run that finds nothing built yet, or is a full refresh. */
  constructor(
    private readonly shared: Shared,
    private readonly node: Node,
    private readonly interpreter: Interpreter,
    private readonly isFirst: boolean,
  ) {
    this.builtins = {
      ...shared.variables.of(node, (template) => this.render(template)),
      ...this.ofProject(),
      ...this.ofWarehouse(),
      ...languageOf(shared.unknowns),
      render: ([template]) => this.render(textOf(template)),
    };
  }

  render(template: string): string {
    return this.interpreter.render(this.shared.macros.template(template), this.scope.inner());
  }

  private find(name: string): Value {
    const { macros } = this.shared;
    if (name === 'model') return fromJson(this.node);
    if (name === '_dbt_generic_test_kwargs') return this.testArguments(this.node.test_metadata?.kwargs);
    // A project that redefines `is_incremental` still has a first run and later ones.
    const own = name === 'is_incremental' ? undefined : macros.own(name, this.node.package_name);
    const found = this.callable(own) ?? lookUp(this.builtins, name) ?? this.callable(macros.inPackage(name, 'dbt'));
    if (found !== undefined || !macros.hasPackage(name)) return found;
    const builtins = name === 'dbt' ? this.builtins : {};
    return new Instance((member) => lookUp(builtins, member) ?? this.callable(macros.inPackage(member, name)));
  }

  private callable(source: MacroSource | undefined): Callable | undefined {
    const { macros } = this.shared;
    const macro = source && macros.definition(source);
    const beside = (name: string): Value =>
      this.scope.get(name) ?? this.callable(source && macros.inPackage(name, source.package_name));
    return macro && this.interpreter.callable(macro, new Scope(beside));
  }

  private object(name: string, members: Record<string, Value>): Instance {
    return new Instance((key) =>
      Object.hasOwn(members, key) ? members[key] : this.shared.unknowns.named(`${name}.${key}`),
    );
  }

  private relation(kind: 'ref' | 'source' | 'function'): Callable {
    const { project, quote, unknowns } = this.shared;
    return (args, keywords) => {
      const version = keywords.get('v') ?? keywords.get('version') ?? undefined;
      const node = project.find(kind, args.map(textOf), this.node, version === undefined ? undefined : textOf(version));
      if (!node) return unknowns.from(kind, args);
      this.named.add(node);
      return isEphemeral(node) ? new Relation({ identifier: cteOf(node) }, '') : relationOf(node, quote);
    };
  }

  private ofProject(): Record<string, Value> {
    const { node, shared } = this;
    const setting =
      (...path: string[]): Callable =>
      ([key, fallback], keywords) =>
        fromJson(dig(node.config, ...path, textOf(key))) ?? fallback ?? keywords.get('default') ?? null;
    const config = { get: setting(), require: setting(), meta_get: setting('meta'), set: nothing };
    const relations = {
      ref: this.relation('ref'),
      source: this.relation('source'),
      function: this.relation('function'),
    };
    return {
      ...relations,
      builtins: this.object('builtins', relations),
      this: relationOf(node, shared.quote),
      config: new Instance((key) => lookUp(config, key) ?? fromJson(dig(node.config, key)), '', nothing),
      graph: new Instance((key) => fromJson(dig(shared.project.target.manifest, key))),
      database: node.database,
      schema: node.schema,
      project_name: shared.project.name,
      execute: true,
      is_incremental: () => !this.isFirst && node.config?.materialized === 'incremental',
      should_full_refresh: () => this.isFirst,
      should_store_failures: () => true,
      flags: new Instance((key) =>
        key === 'FULL_REFRESH' ? this.isFirst : shared.unknowns.named(`flags.${key}`, { isRunMetadata: true }),
      ),
      context: new Instance((key) => (key === 'get' ? ([name]) => this.scope.get(textOf(name)) : this.scope.get(key))),
    };
  }

  private run(sql: Value): Value {
    const query = textOf(sql);
    this.executed.push(query);
    return this.shared.unknowns.named(`query ${query}`, { queries: [query] });
  }

  /** Returns a relation if it would exist, or null. On a first run, only the project's other tables exist. */
  private existing(relation: Value): Value {
    const name = relation instanceof Relation ? relation.name : '';
    return !this.isFirst || (name !== tableName(this.node) && this.shared.project.tables.has(name)) ? relation : null;
  }

  private ofWarehouse(): Record<string, Value> {
    const { project, macros, unknowns, quote } = this.shared;
    const create = relationMaker(quote);
    const quoted = (name: Value): string => `${quote || '"'}${textOf(name)}${quote || '"'}`;
    const columns = withParameters('relation', (relation) => {
      const table = relation instanceof Relation ? project.cataloguedTable(relation.name) : undefined;
      return table ? columnsOf(table, quoted) : unknowns.from('columns', [relation]);
    });
    return {
      api: this.object('api', {
        Relation: this.object('Relation', { create }),
        Column: this.object('Column', columnClassOf(project.target.manifest.metadata.adapter_type)),
      }),
      adapter: this.object('adapter', {
        type: () => project.target.manifest.metadata.adapter_type,
        quote: ([name]) => quoted(name),
        dispatch: withParameters('macro_name macro_namespace', (name, within) =>
          this.callable(macros.dispatched(textOf(name), typeof within === 'string' ? within : undefined)),
        ),
        get_relation: (args, keywords) => this.existing(create(args, keywords)),
        get_columns_in_relation: columns,
        execute: withParameters('sql', (sql) => this.run(sql)),
        rename_relation: withParameters('from_relation to_relation', (from, to) =>
          this.run(
            `alter table ${textOf(from)} rename to ${to instanceof Relation ? quoted(to.path.identifier) : textOf(to)}`,
          ),
        ),
        ...Object.fromEntries(
          ['commit', 'create_schema', 'drop_relation', 'drop_schema'].map((name) => [name, nothing]),
        ),
      }),
      get_columns_in_relation: columns,
      // dbt's own macro puts the time in the name, which would give another table in each run.
      make_temp_relation: withParameters('base_relation suffix', (base, suffix = '__dbt_tmp') =>
        base instanceof Relation
          ? new Relation({ identifier: `${base.path.identifier}${textOf(suffix)}` }, quote)
          : unknowns.from('temporary', [base]),
      ),
      load_relation: ([relation]) => this.existing(relation),
      load_cached_relation: ([relation]) => this.existing(relation),
      run_query: withParameters('sql', (sql) => this.run(sql)),
      statement: ([name], keywords) => {
        const caller = keywords.get('caller');
        const result = this.run(typeof caller === 'function' ? caller([], new Map()) : '');
        this.results.set(textOf(name ?? keywords.get('name')), result);
        return '';
      },
      load_result: ([name]) => this.results.get(textOf(name)) ?? unknowns.named('result', { isRunMetadata: true }),
    };
  }

  private testArguments(json: unknown): Value {
    if (isObject(json)) return new Map(Object.entries(json).map(([key, item]) => [key, this.testArguments(item)]));
    return typeof json === 'string'
      ? this.render(RENDERED_ARGUMENT.test(json) ? `{{ ${json} }}` : json)
      : fromJson(json);
  }
}
