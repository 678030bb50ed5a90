// Renders a node's Jinja as dbt would. If a condition's value is unknown, each outcome is rendered in turn.
import { getOrAdd } from '../../../../src/base/collections.js';
import type { Node } from '../artifacts.js';
import { Evaluator } from '../jinja/evaluate.js';
import { Interpreter, Returned } from '../jinja/interpreter.js';
import { Unrenderable } from '../jinja/tokens.js';
import { Unknowns } from '../jinja/unknowns.js';
import { isTrue, textOf, type Unknown } from '../jinja/values.js';
import type { RunSettings } from '../profile.js';
import type { Project } from '../project.js';
import { Context, type Shared } from './context.js';
import { Raised } from './language.js';
import { Macros } from './macros.js';
import { Variables } from './variables.js';

export type Choices = ReadonlyMap<Unknown, boolean>;

export interface Rendering {
  /** The rendered SQL, with a placeholder for each unknown value. */
  text: string;
  /** The SQL that the template ran while rendering, as by `run_query`. */
  executed: string[];
  named: Node[];
  choices: Choices;
  /** The rendering contradicts a guess, such as the default of a variable that is not set here. */
  isUnlikely: boolean;
}

export interface RunMode {
  /** The run finds nothing built yet, or is a full refresh. */
  isFirst: boolean;
  /** The whole output of a loop over unknown items becomes one placeholder. */
  hidesLoops?: boolean;
}

const MOST_RENDERINGS = 32;

const likely = ({ traits: { guess } }: Unknown): boolean => !guess || isTrue(guess.value);

export class Renderer {
  readonly shared: Shared;
  /** The database, schema and search path that the profile's sessions start with. */
  readonly session: RunSettings['target'];

  constructor(project: Project, settings: RunSettings) {
    const unknowns = new Unknowns();
    const name = project.built.find((node) => node.relation_name)?.relation_name ?? '';
    this.shared = {
      project,
      unknowns,
      macros: new Macros(project.target.manifest, project.name),
      variables: new Variables(project, settings, unknowns),
      quote: /^["`]/.exec(name)?.[0] ?? '',
    };
    const { database, schema } = this.shared.variables.target;
    this.session = { ...settings.target, database, schema };
  }

  /** One rendering for each outcome of the unknown conditions. A failed or untried one is a single placeholder. */
  renderAll(template: string, node: Node, mode: RunMode): Rendering[] {
    const renderings: Rendering[] = [];
    const [pending, tried]: [Choices[], Set<string>] = [[new Map()], new Set()];
    for (const [count, given] of pending.entries()) {
      if (count >= MOST_RENDERINGS && [...given].every(([{ id }, way]) => tried.has(`${id} ${way}`))) continue;
      if (count >= MOST_RENDERINGS && tried.size > 4 * MOST_RENDERINGS) {
        return [...renderings, this.placeholder(template)];
      }
      const choices = new Map(given);
      const rendering = this.once(template, node, mode, choices);
      if (rendering) renderings.push(rendering);
      const made = [...choices];
      for (const [at, [condition, way]] of made.entries()) {
        tried.add(`${condition.id} ${way}`);
        if (at >= given.size) pending.push(new Map([...made.slice(0, at), [condition, !way]]));
      }
    }
    return renderings.length > 0 || mode.isFirst ? renderings : [this.placeholder(template)];
  }

  /** Renders once, and adds the conditions that it decides to `choices`. Undefined if the template raises an error. */
  once(
    template: string,
    node: Node,
    { isFirst, hidesLoops = false }: RunMode,
    choices: Map<Unknown, boolean>,
  ): Rendering | undefined {
    const evaluator = new Evaluator(this.shared.unknowns, (condition) =>
      getOrAdd(choices, condition, () => likely(condition)),
    );
    const context = new Context(this.shared, node, new Interpreter(evaluator, hidesLoops), isFirst);
    let text: string;
    try {
      text = context.render(template);
    } catch (error) {
      if (error instanceof Raised) return undefined;
      // A template that nests too deeply, or makes too long a text, ends in a RangeError.
      if (!(error instanceof Unrenderable || error instanceof Returned || error instanceof RangeError)) throw error;
      ({ text } = this.placeholder(template));
    }
    const isUnlikely = [...choices].some(
      ([condition, way]) => condition.traits.guess && !condition.traits.isRunMetadata && way !== likely(condition),
    );
    return { text, executed: context.executed, named: [...context.named], choices, isUnlikely };
  }

  private placeholder(template: string): Rendering {
    const text = textOf(this.shared.unknowns.named(`template ${template}`));
    return { text, executed: [], named: [], choices: new Map(), isUnlikely: false };
  }
}
