// What a template learns from outside its project's files: `var`, `env_var`, `target`, and the facts of the run.

import { dig, isObject } from '../../../../src/base/json.js';
import { formatTime } from '../../../../src/base/time.js';
import { CREDENTIAL_NAME } from '../../../../src/model/facts/redaction/settings.js';
import type { Node } from '../artifacts.js';
import type { Unknowns } from '../jinja/unknowns.js';
import { fromJson, Instance, lookUp, textOf, type Value, withParameters } from '../jinja/values.js';
import type { RunSettings } from '../profile.js';
import type { Project } from '../project.js';

const SECRET = new RegExp(`^DBT_ENV_SECRET|(?:${CREDENTIAL_NAME})(?:_id)?$`, 'i');
/** Only what could be a name, a number or a path is taken from the environment. */
const PLAIN = /^[\w./:-]{0,200}$/;
const OF_RUN = ['schemas', 'database_schemas', 'invocation_id', 'thread_id', 'dbt_version', 'selected_resources'];
/** Where each field of `strftime` is in an ISO 8601 time. */
const TIME_FIELDS: Record<string, [number, number]> = { Y: [0, 4], y: [2, 4], m: [5, 7], d: [8, 10], H: [11, 13] };

/**
 * Infers the profile's schema. dbt names a model's schema `<profile schema>_<custom schema>` if it has a custom one.
 */
function usualSchema({ nodes }: Project): string | undefined {
  const schemas = nodes.map(({ schema = '', config, resource_type: type }) => {
    const suffix = typeof config?.schema === 'string' ? `_${config.schema}` : '';
    return /^(?:model|operation)$/.test(type) && schema.endsWith(suffix)
      ? schema.slice(0, schema.length - suffix.length)
      : '';
  });
  return schemas.find(Boolean);
}

export class Variables {
  /** The settings of the profile's target, as far as they are known. */
  readonly target: Record<string, string | undefined>;
  /** dbt's `results`. Any run may build any model, so it is guessed to hold a result for each. */
  private readonly results: Value;

  constructor(
    private readonly project: Project,
    private readonly settings: RunSettings,
    private readonly unknowns: Unknowns,
  ) {
    const {
      database = [...project.ofType('operation'), ...project.built].find((node) => node.database)?.database,
      schema = usualSchema(project),
      name,
    } = settings.target;
    const value = project.built.map(
      (node) =>
        new Instance((name) =>
          name === 'node' ? fromJson(node) : unknowns.named(`result.${name}`, { isRunMetadata: true }),
        ),
    );
    this.results = unknowns.named('results', { isRunMetadata: true, guess: { value } });
    const type = project.target.manifest.metadata.adapter_type;
    const synonyms = { target_name: name, dbname: database, project: database, dataset: schema };
    this.target = { name, type, database, schema, ...synonyms };
  }

  /** `render` is for the Jinja that a variable's value may hold. */
  of(node: Node, render: (template: string) => string): Record<string, Value> {
    const ofRun = (name: string): Value => this.unknowns.named(name, { isRunMetadata: true });
    return {
      ...Object.fromEntries(OF_RUN.map((name) => [name, ofRun(name)])),
      results: this.results,
      invocation_args_dict: ofRun('arguments'),
      run_started_at: this.time(),
      modules: new Instance((name) =>
        name === 'datetime' || name === 'pytz' ? ofRun(name) : this.unknowns.named(name),
      ),
      target: new Instance((name) => lookUp(this.target, name) ?? this.unknowns.named(`target.${name}`)),
      env_var: withParameters('var default', (name, fallback) => this.fromEnvironment(textOf(name), fallback)),
      var: withParameters('var_name default', (name, fallback) => {
        const value = this.variable(node, textOf(name), fallback);
        return typeof value === 'string' ? render(value) : value;
      }),
    };
  }

  /** What the project files say of a variable. */
  declared(node: Node, name: string): unknown {
    return SECRET.test(name) ? undefined : dig(holderOf(name, this.declarations(node)), name);
  }

  /** The project outranks a package's own defaults, and what is said for one package outranks what is said for all. */
  private declarations({ package_name = '' }: Node): unknown[] {
    const { declared, packages } = this.settings.vars;
    return [declared, packages?.get(package_name)].flatMap((vars) => [dig(vars, package_name), vars]);
  }

  private time(): Value {
    const time = formatTime(this.project.target.manifest.metadata.generated_at);
    const strftime: Value = ([format]) =>
      textOf(format).replace(/%(\w)/g, (_, field: string) => time.slice(...(TIME_FIELDS[field] ?? [0, 0])));
    const value = new Instance(
      (name) => (name === 'strftime' ? strftime : this.unknowns.named('time', { isRunMetadata: true })),
      time,
    );
    return this.unknowns.named('run_started_at', { isRunMetadata: true, guess: { value } });
  }

  /** A variable that is not set here may have been set where dbt ran, so its default is only a guess. */
  private unset(key: string, fallback: Value): Value {
    const traits = fallback === undefined ? {} : { guess: { value: fallback } };
    return this.unknowns.named(`${key} ${textOf(fallback)}`, traits);
  }

  private fromEnvironment(name: string, fallback: Value): Value {
    const value = lookUp(this.settings.environment, name);
    if (SECRET.test(name)) return this.unknowns.named(`secret ${name}`, { isRunMetadata: true });
    if (value === undefined) return this.unset(`env_var ${name}`, fallback);
    return PLAIN.test(value) ? value : this.unknowns.named(`env_var ${name}`);
  }

  private variable(node: Node, name: string, fallback: Value): Value {
    if (SECRET.test(name)) return this.unknowns.named(`secret ${name}`, { isRunMetadata: true });
    const { given, declared, packages } = this.settings.vars;
    const holder = holderOf(name, [given, ...this.declarations(node)]);
    if (holder) return fromJson(dig(holder, name));
    const hasAllFiles = declared && (node.package_name === this.project.name || packages?.has(node.package_name));
    return given && hasAllFiles && fallback !== undefined ? fallback : this.unset(`var ${name}`, fallback);
  }
}

function holderOf(name: string, holders: readonly unknown[]): unknown {
  return holders.find((one) => isObject(one) && Object.hasOwn(one, name));
}
