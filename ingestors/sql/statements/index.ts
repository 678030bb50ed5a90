// Works out the lineage of one parsed statement: a query, or a statement that creates or changes a table.

import type { Analysis, Surroundings } from '../analysis/analysis.js';
import { blindTo, merge } from '../analysis/flow.js';
import { emptied, isTemporary } from '../analysis/local-tables.js';
import { flowOf, type Relation } from '../analysis/relation.js';
import { readTable } from '../analysis/tables.js';
import { treeOf } from '../parsing/parse.js';
import { readQuery, withCtes } from '../queries/query.js';
import { unvisitedFlow, visitAll } from '../queries/unvisited.js';
import { urlOf, urlOfDataset } from '../syntax/locations.js';
import type { Token } from '../syntax/tokens.js';
import {
  type Body,
  bare,
  bodyOf,
  type Identifier,
  isQuery,
  type Node,
  partsOf,
  pathOf,
  setOperation,
  split,
} from '../syntax/tree.js';
import { type Statement, sourceOf } from '../syntax/words.js';
import { alterTable, createTable, createView } from './create.js';
import { type Transfer, transferOf } from './exports-and-loads.js';
import { readInsert, readInsertAll } from './insert.js';
import { readMerge } from './merge.js';
import type { Targets } from './targets.js';
import { readReturning, readUpdate } from './update.js';
import { Unparsed, Unsupported, type Write } from './write-builder.js';

export class StatementAnalyser {
  /** Caches syntax trees, since a statement in a loop or a routine is analysed many times. */
  private readonly trees = new Map<string, Node | undefined>();

  constructor(
    private readonly analysis: Analysis,
    private readonly targets: Targets,
  ) {}

  /** Returns the rows if the statement is a query. Throws `Unsupported` if it cannot be followed. */
  follow(statement: Statement, around: Surroundings): Relation | undefined {
    const { analysis, targets } = this;
    const transfer = transferOf(statement, analysis.dialect);
    if (transfer) {
      this.transfer(transfer);
      return undefined;
    }
    const node = this.parse(statement.tokens);
    if (isQuery(node)) return this.select(node, around);
    if ('create_table' in node) createTable(node.create_table, analysis, targets);
    else if ('create_view' in node) createView(node.create_view, analysis, targets);
    else if ('alter_table' in node) alterTable(node.alter_table, analysis, targets);
    else if ('cache' in node) {
      const { table, query } = node.cache;
      if (query) targets.create({ name: split(table), temporary: true }, readQuery(query, around));
    } else if ('delete' in node) withCtes(node.delete.with, around);
    else this.change(node, around);
    return undefined;
  }

  /** Reads a nested query. In PostgreSQL that may be a change, as in `WITH x AS (DELETE … RETURNING *)`. */
  nested(node: Node, around: Surroundings): Relation {
    const change = bodyOf(node, 'insert') ?? bodyOf(node, 'update') ?? bodyOf(node, 'delete');
    if (!change) return readQuery(node, around);
    if (!('delete' in node)) this.change(node, around);
    return readReturning(node, around);
  }

  private parse(tokens: Token[]): Node {
    const { state, variables, dialect } = this.analysis;
    const key = state.isCertain && !variables.isInBlock ? undefined : sourceOf(tokens);
    const tree = key !== undefined && this.trees.has(key) ? this.trees.get(key) : treeOf(tokens, dialect);
    if (key !== undefined) this.trees.set(key, tree);
    if (!tree) throw new Unparsed();
    return bare(tree);
  }

  private transfer(transfer: Transfer): void {
    const { analysis, targets } = this;
    if ('from' in transfer) {
      // Options decide which field of a file fills which column, so the edge is blind.
      const relations = transfer.from.map((source) => readTable(source, { analysis }));
      const rows = blindTo(relations.flatMap(({ items, rows: own }) => [flowOf(items), own]));
      return targets.write({ target: transfer.to, columns: [], rows, complete: false });
    }
    // A producer may know the bucket behind a Snowflake stage, and list that bucket as its only output.
    const [only, ...others] = analysis.catalog.written.filter(urlOfDataset);
    const isStage = urlOf(transfer.to) === undefined && others.length === 0;
    // The target is resolved first, so that it is recorded even if the export's query cannot be parsed.
    const files = analysis.catalog.target(transfer.to, false) ?? (isStage ? only : undefined);
    const query = this.parse(transfer.query);
    if (!files) throw new Unsupported();
    targets.fill(files, readQuery(query, { analysis }));
  }

  private change(node: Node, around: Surroundings): void {
    const { analysis, targets } = this;
    const writes = writesOf(node, around);
    if (!writes) throw new Unsupported();
    visitAll(unreadParts(node));
    const missed = unvisitedFlow(node, analysis);
    const insert = bodyOf(node, 'insert');
    if (insert?.overwrite && insert.partition.length === 0) this.empty(partsOf(insert.table));
    for (const write of writes) targets.write({ ...write, rows: merge([write.rows, missed]) });
  }

  /** Empties a local table. The earlier rows of any other table are not tracked, so there is nothing to remove. */
  empty(name: readonly Identifier[]): void {
    const local = this.analysis.local(name);
    if (local?.contents && !local.isAppendOnly) this.analysis.locals.replace(local, emptied(local.contents));
  }

  private select(node: Node, around: Surroundings): Relation | undefined {
    const relation = readQuery(node, around);
    const into = intoOf(node);
    if (!into) return relation;
    const name = 'table' in into.this ? partsOf(into.this.table) : pathOf(into.this);
    if (!name || name[0]?.name.startsWith('@') || into.expressions?.length) throw new Unsupported();
    this.targets.create({ name, temporary: into.temporary || isTemporary(name) }, relation);
    return undefined;
  }
}

function writesOf(node: Node, around: Surroundings): Write[] | undefined {
  if ('insert' in node) return [readInsert(node.insert, around)];
  if ('update' in node) return readUpdate(node.update, around);
  if ('merge' in node) return [readMerge(node.merge, around)];
  return 'multitable_inserts' in node ? readInsertAll(node.multitable_inserts, around) : undefined;
}

/** The clauses of a change that move no value into its target. RETURNING is read by whoever takes its rows. */
function unreadParts(node: Node): unknown[] {
  const [insert, update] = [bodyOf(node, 'insert'), bodyOf(node, 'update')];
  const conflict = bodyOf(insert?.on_conflict, 'on_conflict');
  const keys = [conflict?.conflict_keys, conflict?.index_predicate, conflict?.constraint];
  const returning = (insert ?? update ?? bodyOf(node, 'merge'))?.returning;
  return [returning, insert?.replace_where, update?.order_by, keys];
}

function intoOf(node: Node): Body<'select'>['into'] | undefined {
  const first = setOperation(node)?.left;
  return first ? intoOf(first) : bodyOf(node, 'select')?.into;
}
