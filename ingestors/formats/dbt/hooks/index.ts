// Turns a project's hooks into jobs, one for each table that they write.
import { groupBy, unique } from '../../../../src/base/collections.js';
import type { SqlRoutine } from '../../../../src/model/facts/sql.js';
import { analyse } from '../../../sql/analyse.js';
import { statementsOf } from '../../../sql/splitting/index.js';
import { targetOf } from '../../../sql/syntax/statement-kinds.js';
import type { Statement } from '../../../sql/syntax/words.js';
import { calledBy, lastPartOf } from '../../jobs/scripts.js';
import type { SqlFile } from '../../sql-files/read.js';
import type { Node } from '../artifacts.js';
import { isTable, tableName } from '../project.js';
import { mentions } from '../../../sql/syntax/mentions.js';
import { compactSql } from '../sql-text.js';
import type { Renderer } from '../templates/renderer.js';
import type { Warehouse } from '../warehouse.js';
import { ofNamingCalls, ofUnrendered } from './doubts.js';
import { type HookJob, hookJobOf, type RepairedHooks, scriptOf, statementsIn, tablesOfHooks } from './job.js';
import { ofRenames } from './renames.js';
import { hooksOfNode, hooksOfRun } from './render.js';
import { HookRepairer } from './repair.js';

/** The function that `headwater sync` installs. It changes only grants. */
const SYNC_HOOK = 'headwater.protect';
const UNLIKELY = '.conditional';
const CREATES_TEMPORARY = /^CREATE (?:OR REPLACE )?(?:(?:LOCAL|GLOBAL) )?(?:TEMP|TEMPORARY|VOLATILE) (?:TABLE|VIEW) /;
const CHANGES_SESSION = /^(?:USE|SET (?:SESSION |LOCAL )?(?:SEARCH_PATH|SCHEMA)) /;

export class ProjectHooks {
  readonly warnings: string[] = [];
  private readonly all: RepairedHooks[];
  private readonly byNode: Map<Node, RepairedHooks>;

  constructor(
    private readonly renderer: Renderer,
    private readonly warehouse: Warehouse,
    nodes: readonly Node[],
  ) {
    const { unknowns } = renderer.shared;
    const repairer = new HookRepairer(unknowns, warehouse.dialect, warehouse.tables);
    this.all = [...hooksOfRun(renderer), ...nodes.map((node) => hooksOfNode(renderer, node))].map((hooks) => ({
      ...hooks,
      repaired: {
        before: repairer.repair(hooks.before),
        after: repairer.repair(hooks.after),
        unlikely: repairer.repair(hooks.unlikely),
      },
    }));
    this.byNode = new Map(this.all.map((hooks) => [hooks.node, hooks]));
  }

  /** The statements of all hooks, since any of them may create a function. */
  get statements(): string[] {
    return unique(this.all.flatMap(statementsIn));
  }

  namedBy(node: Node): Node[] {
    return this.byNode.get(node)?.named ?? [];
  }

  /**
   * The statements of a node's pre-hooks that its own SQL depends on: settings, and those that fill temporary tables.
   */
  preludeOf(node: Node): string {
    const texts = this.byNode.get(node)?.repaired.before.statements ?? [];
    const parsed = texts.flatMap((sql) =>
      statementsOf(sql, this.warehouse.dialect).map((statement) => ({ sql, statement })),
    );
    const nameOf = (statement: Statement): string | undefined => targetOf(statement)?.at(-1)?.name.toLowerCase();
    const temporary = parsed.flatMap(({ statement }) =>
      CREATES_TEMPORARY.test(statement.outline) ? [nameOf(statement)] : [],
    );
    const needed = parsed.filter(
      ({ statement }) => CHANGES_SESSION.test(statement.outline) || temporary.includes(nameOf(statement)),
    );
    return scriptOf(needed.map(({ sql }) => sql));
  }

  /** `wordsOf` gives the words of a node's own SQL. */
  async jobs(wordsOf: (node: Node) => ReadonlySet<string>, routines: SqlRoutine[]): Promise<HookJob[]> {
    const { renderer, warehouse, warnings } = this;
    const files = this.all.flatMap((hooks) =>
      this.filesOf(hooks, wordsOf(hooks.node)).map((file) => ({ ...file, hooks })),
    );
    const events = groupBy(await warehouse.interpret(files, routines, warnings), ({ path }) => path);
    const followed = files.flatMap(({ path, hooks }) =>
      (events.get(path) ?? []).flatMap(({ event }): HookJob[] => {
        const job = hookJobOf(hooks.node, event);
        const { inputs, outputs } = job;
        // A hook that only creates an empty table needs no job.
        if (inputs.length === 0 && outputs.every(({ facets }) => facets?.lineage)) return [];
        if (path.endsWith(UNLIKELY)) return [{ ...job, sql: undefined, inputs: inputs.length > 0 ? inputs : outputs }];
        const hidesSource = hooks.repaired.before.hidesSource || hooks.repaired.after.hidesSource;
        const hidden = hidesSource ? tablesOfHooks(renderer.shared.project, hooks) : [];
        const more = warehouse.datasets(hidden.filter((table) => !inputs.some(({ name }) => name === table)));
        return [{ ...job, inputs: [...inputs, ...more], isCertain: true }];
      }),
    );
    const byName = groupBy(routines, ({ name }) => lastPartOf(name));
    const others = this.all.flatMap((hooks) => [
      ...this.callsOf(hooks, byName),
      ...ofRenames(warehouse, hooks),
      ...ofNamingCalls(warehouse, hooks),
      ...ofUnrendered(renderer.shared, warehouse, hooks, warnings),
    ]);
    return [...followed, ...others];
  }

  /** Only the server knows what a scanned routine writes. It parses only jobs that have an output, so one is added. */
  private callsOf(hooks: RepairedHooks, routines: ReadonlyMap<string, SqlRoutine[]>): HookJob[] {
    const { node, path } = hooks;
    const { dialect, defaults } = this.warehouse;
    const calls = statementsIn(hooks).flatMap((text) => {
      const verb = /^\w*/.exec(compactSql(text))?.[0].toUpperCase() ?? '';
      // The SQL parser would take a bare query to define the output, so its rows go to a temporary table.
      const sql = verb === 'SELECT' ? `create temporary table hook_result as\n${text}` : text;
      if (!/^(?:CALL|EXEC|EXECUTE|SELECT|DO|BEGIN|DECLARE)$/.test(verb)) return [];
      const question = { sql, dialect: dialect.name, defaults, tables: [], routines: calledBy(sql, routines) };
      return analyse(question).calls?.some((name) => name !== SYNC_HOOK) ? [sql] : [];
    });
    const table = isTable(node) ? node : this.renderer.shared.project.built[0];
    if (calls.length === 0 || !table) return [];
    const query = this.preludeOf(node) + scriptOf(calls);
    const sql = { query, dialect: dialect.name, headwater: { defaults, routines: calledBy(query, routines) } };
    return [
      {
        node,
        name: `${path}.calls`,
        sql,
        inputs: [],
        outputs: this.warehouse.datasets([tableName(table)]),
        writesUnlisted: true,
      },
    ];
  }

  private filesOf({ node, path, repaired }: RepairedHooks, modelWords: ReadonlySet<string>): SqlFile[] {
    // A post-hook's DROP would make a pre-hook's table look temporary, so it is left out if the model reads that table.
    const isDropped = (sql: string): boolean => {
      const name = /^drop (?:table|view) (?:if exists )?([^\s;]+)/i.exec(compactSql(sql))?.[1];
      return name !== undefined && mentions(modelWords, name.split('.').at(-1) ?? '');
    };
    const likely = [...repaired.before.statements, ...repaired.after.statements.filter((sql) => !isDropped(sql))];
    const unlikely = repaired.unlikely.statements.filter((sql) => !likely.includes(sql));
    const name = `the hooks of ${node.resource_type === 'operation' ? path.split('.').at(-1) : node.name}`;
    return [
      { name, path, text: scriptOf(likely) },
      { name, path: path + UNLIKELY, text: scriptOf(unlikely) },
    ].filter(({ text }) => text);
  }
}
