// The macros of a project, of its packages and of dbt itself. The manifest has the source of each.
import { getOrAdd, groupBy, isDefined } from '../../../../src/base/collections.js';
import type { MacroSource, Manifest } from '../artifacts.js';
import { type Macro, type Template, templateOf } from '../jinja/template.js';

/** An adapter falls back on the macros of the one that it is built on. */
const PARENTS: Record<string, string> = { redshift: 'postgres', databricks: 'spark', synapse: 'fabric' };
const QUERYING = /\b(?:run_query|statement|adapter\.execute)\s*\(/;

export class Macros {
  private readonly byName: Map<string, MacroSource[]>;
  private readonly packages: Set<string>;
  private readonly adapters: string[];
  private readonly templates = new Map<string, Template>();

  constructor(
    private readonly manifest: Manifest,
    private readonly root: string,
  ) {
    const all = Object.values(manifest.macros);
    const { adapter_type: adapter } = manifest.metadata;
    this.byName = groupBy(all, ({ name }) => name);
    this.packages = new Set(all.map((macro) => macro.package_name));
    this.adapters = [adapter, PARENTS[adapter ?? '']].filter(isDefined);
  }

  hasPackage(name: string): boolean {
    return this.packages.has(name);
  }

  /** Finds a macro of the project or of a package, which outranks dbt's own macro of that name. */
  own(name: string, packageName: string = this.root): MacroSource | undefined {
    return this.inPackage(name, packageName) ?? this.inPackage(name, this.root);
  }

  inPackage(name: string, packageName: string): MacroSource | undefined {
    const packages =
      packageName === 'dbt' ? [...this.adapters.map((adapter) => `dbt_${adapter}`), 'dbt'] : [packageName];
    const namesakes = this.byName.get(name) ?? [];
    return packages.map((one) => namesakes.find((macro) => macro.package_name === one)).find(isDefined);
  }

  /** Finds the implementation of a macro as `adapter.dispatch` does. */
  dispatched(name: string, packageName: string = 'dbt'): MacroSource | undefined {
    const names = [...this.adapters, 'default'].map((prefix) => `${prefix}__${name}`);
    return [this.root, packageName].flatMap((one) => names.map((full) => this.inPackage(full, one))).find(isDefined);
  }

  template(source: string): Template {
    return getOrAdd(this.templates, source, () => templateOf(source));
  }

  /** Parses a macro. A `{% test x %}` block is read as the macro `test_x`. */
  definition({ macro_sql }: MacroSource): Macro | undefined {
    const source = macro_sql
      .replace(/^(\s*\{%-?\s*)(?:data_)?test\s+/, '$1macro test_')
      .replace(/\bend(?:data_)?test(?=\s*-?%\}\s*$)/, 'endmacro');
    return this.template(source).find((statement) => statement.type === 'macro');
  }

  /** A template and the sources of all macros that it may call, except those of dbt itself. */
  sourcesBehind(template: string): string[] {
    const called = [...template.matchAll(/\b(\w+)\s*\(/g)].flatMap(([, name = '']) => this.byName.get(name) ?? []);
    const reached = new Set(/\{[{%]/.test(template) ? called : []);
    const isOwn = ({ package_name }: MacroSource): boolean => package_name !== 'dbt';
    for (const macro of reached) {
      for (const id of isOwn(macro) ? (macro.depends_on?.macros ?? []) : []) {
        reached.add(this.manifest.macros[id] ?? macro);
      }
    }
    return [template, ...[...reached].filter(isOwn).map(({ macro_sql }) => macro_sql)];
  }

  /** Whether rendering a template may itself run SQL. */
  mayQuery(template: string): boolean {
    return this.sourcesBehind(template).some((source) => QUERYING.test(source));
  }
}
