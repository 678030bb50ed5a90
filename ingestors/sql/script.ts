// Follows a script's statements in order.
import { isDefined } from '../../src/common/collections.js';
import type { Gap, SqlAnswer, SqlTable } from '../../src/facts/sql.js';
import { Analysis, type Surroundings } from './analysis.js';
import type { Catalog } from './catalog.js';
import { alterTable, createTable, createView, isTemporary } from './create.js';
import type { Dialect } from './dialects.js';
import { BLIND, blindTo, type Flow, markTable, merge, NOTHING, OPAQUE } from './flow.js';
import { readInsert, readInsertAll } from './insert.js';
import { urlOf, urlOfDataset } from './locations.js';
import { readMerge } from './merge.js';
import { isHarmless, nameAfter, namesIn, onlyDefines, targetOf } from './outline.js';
import { namesOf } from './outputs.js';
import { treeOf } from './parse.js';
import { readQuery, withCtes } from './query.js';
import { flowOf, type Relation } from './relation.js';
import { followSession } from './session.js';
import { lineOf, type Statement } from './statements.js';
import { nameText, readTable, unknownRelation } from './tables.js';
import { Targets } from './targets.js';
import { transferOf } from './transfers.js';
import { type Body, bare, bodyOf, type Identifier, isQuery, type Node, partsOf, pathOf, split } from './tree.js';
import { readReturning, readUpdate } from './update.js';
import { Unsupported } from './writing.js';

export const DROPS = /^DROP (?:TEMPORARY )?(?:TABLE|VIEW) (?:IF EXISTS )?/;

/** Told of each statement once it has been followed, or why it could not be. */
type Watcher = (statement: Statement, analysis: Analysis, failure: Gap | undefined) => void;

export class Script {
  readonly analysis: Analysis;
  private readonly targets: Targets;
  private doubt: Flow = NOTHING;
  /** The queries whose rows no statement takes. */
  readonly selects: { statement: Statement; relation: Relation }[] = [];
  /** The CREATE and ALTER statements that move no rows and could not be read. */
  readonly unreadDefinitions: Statement[] = [];

  constructor(
    private readonly statements: readonly Statement[],
    dialect: Dialect,
    catalog: Catalog,
    { watch, masks = [] }: { watch?: Watcher; masks?: readonly string[] } = {},
  ) {
    this.analysis = new Analysis(dialect, catalog, (node, around) => this.nested(node, around));
    this.analysis.masks = new Set(masks.map((name) => name.toLowerCase()));
    this.targets = new Targets(this.analysis, statements.map(targetOf).filter(isDefined));
    for (const statement of statements) {
      const failure = this.follow(statement);
      watch?.(statement, this.analysis, failure);
    }
    this.targets.reportUnread();
  }

  private follow(statement: Statement): Gap | undefined {
    followSession(statement, this.analysis);
    const dropped = nameAfter(statement, DROPS);
    if (dropped) this.targets.drop(dropped);
    if (isHarmless(statement)) return undefined;
    const transfer = transferOf(statement, this.analysis.dialect);
    if (transfer && 'from' in transfer) {
      this.load(transfer.to, transfer.from);
      return undefined;
    }
    const tree = treeOf(transfer ? { ...statement, tokens: transfer.query } : statement, this.analysis.dialect);
    // Asked first, so that an export whose query cannot be read still has its target.
    const files = transfer && this.filesAt(transfer.to);
    if (!tree) return this.giveUp(statement, 'UNPARSED');
    try {
      if (!transfer) this.run(bare(tree), statement);
      else if (files) this.targets.fill(files, readQuery(bare(tree), { analysis: this.analysis }));
      else throw new Unsupported();
      return undefined;
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      return this.giveUp(statement, 'UNSUPPORTED');
    }
  }

  /** A producer may know the bucket behind a stage, and list that as its one output. */
  private filesAt(name: Identifier[]): SqlTable | undefined {
    const { catalog } = this.analysis;
    const [only, ...others] = catalog.written.filter(urlOfDataset);
    return catalog.target(name, false) ?? (urlOf(name) === undefined && others.length === 0 ? only : undefined);
  }

  /** Options decide which field of a file fills which column, so the edge is blind. */
  private load(target: Identifier[], sources: readonly Identifier[][]): void {
    const relations = sources.map((source) => readTable(source, { analysis: this.analysis }));
    const rows = blindTo(relations.flatMap(({ items, rows: own }) => [flowOf(items), own]));
    this.targets.write({ target, columns: [], rows, complete: false });
  }

  private run(node: Node, statement: Statement): void {
    const { analysis, targets } = this;
    const around = { analysis };
    if ('create_table' in node) createTable(node.create_table, analysis, targets);
    else if ('create_view' in node) createView(node.create_view, analysis, targets);
    else if ('alter_table' in node) alterTable(node.alter_table, analysis, targets);
    else if ('multitable_inserts' in node) {
      for (const write of readInsertAll(node.multitable_inserts, around)) targets.write(write);
    } else if ('cache' in node) {
      const { table, query } = node.cache;
      if (query) targets.create({ name: split(table), temporary: true }, readQuery(query, around));
    } else if (isQuery(node)) this.select(node, statement);
    else if ('delete' in node) withCtes(node.delete.with, around);
    else if (!this.change(node, around)) throw new Unsupported();
  }

  private change(node: Node, around: Surroundings): boolean {
    if ('insert' in node) this.targets.write(readInsert(node.insert, around));
    else if ('update' in node) this.targets.write(readUpdate(node.update, around));
    else if ('merge' in node) this.targets.write(readMerge(node.merge, around));
    else return false;
    return true;
  }

  /** In PostgreSQL a CTE may change a table, and give the rows that it changed. */
  private nested(node: Node, around: Surroundings): Relation {
    const change = bodyOf(node, 'insert') ?? bodyOf(node, 'update') ?? bodyOf(node, 'delete');
    if (!change) return readQuery(node, around);
    this.change(node, around);
    return readReturning(node, around);
  }

  private select(node: Node, statement: Statement): void {
    const relation = readQuery(node, { analysis: this.analysis });
    const into = intoOf(node);
    if (!into) return void this.selects.push({ statement, relation });
    const name = 'table' in into.this ? partsOf(into.this.table) : pathOf(into.this);
    if (!name || name[0]?.name.startsWith('@') || into.expressions?.length) throw new Unsupported();
    this.targets.create({ name, temporary: into.temporary || isTemporary(name) }, relation);
  }

  private giveUp(statement: Statement, kind: 'UNPARSED' | 'UNSUPPORTED'): Gap | undefined {
    const { analysis, targets } = this;
    const name = targetOf(statement);
    const creates = name && statement.outline.startsWith('CREATE ');
    const creation = name && {
      name,
      temporary: / (?:TEMP|TEMPORARY|VOLATILE) (?:TABLE|VIEW) /.test(statement.outline),
    };
    if (onlyDefines(statement)) {
      if (creates && creation) targets.define({ ...creation, ifNotExists: true }, [], true);
      this.unreadDefinitions.push(statement);
      return undefined;
    }
    const templated = /\{ [{%] /.test(statement.outline);
    const why = templated
      ? 'holds a template that was not rendered'
      : kind === 'UNPARSED'
        ? `cannot be parsed as ${analysis.dialect.name} SQL`
        : 'is of a kind that is not followed';
    const gap: Gap = {
      kind: templated ? 'UNPARSED' : kind,
      message: `The statement at line ${lineOf(statement)} ${why}.`,
    };
    analysis.gap(gap.kind, gap.message);
    const mentioned = namesIn(statement)
      .flatMap((each) => analysis.catalog.matches(each))
      .filter((table) => !table.written);
    this.doubt = merge([this.doubt, OPAQUE, ...mentioned.map((table) => markTable(table, BLIND))]);
    if (creates && creation && !targets.tableFor(creation)) {
      targets.addLocal({ ...creation, temporary: true }, unknownRelation(nameText(creation.name)));
    }
    return gap;
  }

  /** A SELECT defines the only written table, unless another statement has to do with that table. */
  private takeSelect(): void {
    const { catalog } = this.analysis;
    const last = this.selects.at(-1);
    const others = this.statements.filter(
      (statement) => !this.selects.some((select) => select.statement === statement),
    );
    const named = new Set(others.flatMap(namesIn).flatMap((name) => catalog.matches(name)));
    const [table, ...more] = catalog.written;
    if (!last || catalog.written.some((each) => named.has(each) || this.targets.outputs.has(each))) return;
    if (table && more.length === 0 && this.selects.length === 1) this.targets.fill(table, last.relation);
    else {
      this.analysis.gap('UNKNOWN_TARGET', 'Only a single SELECT can define an output, and only if there is just one.');
    }
  }

  answer(): SqlAnswer {
    if (this.selects.length > 0) this.takeSelect();
    const { catalog, ctes, calls, gaps } = this.analysis;
    const outputs = this.targets.outputs.answer(this.doubt);
    const unlisted = namesOf(catalog.unlisted.values());
    return { outputs, unlisted, ctes: [...ctes].sort(), ...(calls.size > 0 && { calls: [...calls].sort() }), gaps };
  }
}

function intoOf(node: Node): Body<'select'>['into'] | undefined {
  const first = (bodyOf(node, 'union') ?? bodyOf(node, 'intersect') ?? bodyOf(node, 'except'))?.left;
  return first ? intoOf(first) : bodyOf(node, 'select')?.into;
}
