// What all the statements of one script share.
import { by } from '../../src/common/collections.js';
import type { Gap } from '../../src/facts/sql.js';
import type { Catalog } from './catalog.js';
import { type Dialect, fold } from './dialects.js';
import { type Flow, NOTHING } from './flow.js';
import { MOST_GAPS, MOST_STEPS } from './limits.js';
import type { Relation, Value } from './relation.js';
import type { Identifier, Node } from './tree.js';

const LONGEST_MESSAGE = 300;

class TooComplex extends Error {}

/** Too much work, or nesting too deep for the stack. */
export function isTooComplex(error: unknown): boolean {
  return error instanceof TooComplex || error instanceof RangeError;
}

/** What a query can see around it. */
export interface Surroundings {
  readonly analysis: Analysis;
  readonly parent?: Surroundings;
  /** By name in lower case. */
  readonly ctes?: ReadonlyMap<string, Relation>;
}

/** A table that the script makes and the question does not list. */
export interface LocalTable {
  name: string[];
  relation: Relation;
  temporary: boolean;
  read?: boolean;
}

export interface Argument extends Value {
  /** Set where it is passed by name. */
  parameter?: string;
}

export class Analysis {
  readonly ctes = new Set<string>();
  /** The routines that are called and whose bodies are not known: as written, in lower case. */
  readonly calls = new Set<string>();
  /** The functions that the policy says mask, in lower case. */
  masks: ReadonlySet<string> = new Set();
  /** Declared by the script, in lower case. */
  readonly variables = new Set<string>();
  locals: LocalTable[] = [];
  private readonly found = new Map<string, Gap>();
  private steps = 0;

  constructor(
    readonly dialect: Dialect,
    readonly catalog: Catalog,
    /** Queries and expressions hold each other, so one side is handed in. */
    readonly query: (node: Node, around: Surroundings) => Relation,
  ) {}

  get gaps(): Gap[] {
    return [...this.found.values()].sort(
      by(
        (gap) => gap.kind,
        (gap) => gap.message,
      ),
    );
  }

  gap(kind: Gap['kind'], text: string): void {
    const message = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE).toWellFormed()}…` : text;
    if (this.found.size < MOST_GAPS) this.found.set(message, { kind, message });
  }

  /** Work is counted and not timed, so that the same question always has the same answer. */
  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MOST_STEPS) throw new TooComplex();
  }

  charge(flow: Flow): Flow {
    this.spend(flow.size + 1);
    return flow;
  }

  /** By its name with any `@`, and without the `$` or `:` that reads it. A parameter by position is `1`, `2` and so on. */
  variable(name: string): Value | undefined {
    return this.variables.has(name.toLowerCase()) ? { flow: NOTHING } : undefined;
  }

  /** What a routine gives, if its body is known. A scalar is a relation of one column. */
  call(_name: readonly Identifier[], _args: readonly Argument[]): Relation | undefined {
    return undefined;
  }

  /** A column's name where no schema spells it. */
  spell(name: Identifier): string {
    return this.dialect.oneDatabase ? fold(name, this.dialect.folds) : name.name;
  }

  local(name: readonly Identifier[]): LocalTable | undefined {
    const text = (parts: readonly Identifier[]): string => parts.map((part) => part.name.toLowerCase()).join('.');
    const [written, full] = [text(name), text(this.catalog.qualify(name))];
    return this.locals.findLast((local) => local.name.includes(written) || local.name.includes(full));
  }
}
