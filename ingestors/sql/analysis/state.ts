// Tracks the contents of variables and temporary tables through branches and loops.
import { getOrAdd } from '../../../src/base/collections.js';
import { type Contents, eitherContents, isStable, widened } from './contents.js';

/** A variable, a temporary table, or anything else that one statement sets and another reads. */
export interface Cell {
  contents?: Contents;
  /** The block or routine that declared the cell has ended. */
  ended?: boolean;
  /** The cell belongs to the session, so any routine may use it. */
  isShared?: boolean;
}

/** Observes reads and writes of cells, to learn which statements depend on which others. */
export interface CellWatcher {
  read(cell: Cell): void;
  /** `replaces` says that no later statement can see the cell's earlier contents. */
  wrote(cell: Cell, replaces: boolean): void;
}

/** For each cell that changed, all the contents that it has had, oldest first. */
type History = Map<Cell, (Contents | undefined)[]>;

export class State {
  watcher?: CellWatcher;
  /** Writes add to a cell and never replace it, since a GOTO may skip any statement. */
  keepsAll = false;
  /** Counts reads and writes of session cells. A call that leaves the count unchanged can be cached. */
  sharedUses = 0;
  private loops = 0;
  private readonly histories: History[] = [];

  /** Whether the current statement is certain to run, because it is in no branch or loop. */
  get isCertain(): boolean {
    return this.histories.length === 0 && !this.keepsAll;
  }

  get(cell: Cell): Contents | undefined {
    this.watcher?.read(cell);
    if (cell.isShared) this.sharedUses++;
    return cell.contents;
  }

  set(cell: Cell, contents: Contents | undefined): void {
    this.watcher?.wrote(cell, this.isCertain);
    if (cell.isShared) this.sharedUses++;
    this.put(cell, this.keepsAll ? eitherContents(cell.contents, contents) : contents);
  }

  add(cell: Cell, contents: Contents): void {
    const old = this.get(cell);
    this.set(cell, old ? eitherContents(old, contents) : contents);
  }

  /** Runs alternatives of which one or none may happen. Each starts from the same state, and the results are merged. */
  branches(works: readonly (() => void)[]): void {
    const ends = new Map<Cell, Contents | undefined>();
    for (const work of works) {
      for (const [cell, [before]] of this.record(work)) {
        ends.set(cell, eitherContents(ends.has(cell) ? ends.get(cell) : before, cell.contents));
        cell.contents = before;
      }
    }
    for (const [cell, contents] of ends) this.put(cell, contents);
  }

  /** Runs work that happens at another time, such as a trigger. Its changes are undone unless `lasts` is set. */
  isolated(work: () => void, lasts: boolean): void {
    if (lasts) return this.branches([work]);
    for (const [cell, [before]] of this.record(work)) cell.contents = before;
  }

  /**
   * Runs work that may stop at any statement, if `stops` says so afterwards. Returns true if no cell gained anything.
   */
  interruptible(work: () => void, stops: () => boolean = () => true, widens: boolean = false): boolean {
    const history = this.record(work);
    let settled = true;
    for (const [cell, all] of stops() ? history : []) {
      const contents = all.reduce(eitherContents);
      settled &&= isStable(all[0], contents);
      this.put(cell, widens ? widened(all[0], contents) : contents);
    }
    return settled;
  }

  /** Each round of a loop can move a value one variable further, so the body runs until nothing changes. */
  loop(work: () => void): void {
    // A watcher needs a second round, to see what each statement takes from the round before.
    const least = this.watcher && this.loops === 0 ? 2 : 1;
    this.loops++;
    for (let round = 0, settled = false; round < least || !settled; round++) {
      settled = this.interruptible(work, undefined, round > 0);
    }
    this.loops--;
  }

  private put(cell: Cell, contents: Contents | undefined): void {
    const history = this.histories.at(-1);
    if (history) getOrAdd(history, cell, () => [cell.contents]).push(contents);
    cell.contents = contents;
  }

  private record(work: () => void): History {
    const [outer, history]: [History | undefined, History] = [this.histories.at(-1), new Map()];
    this.histories.push(history);
    try {
      work();
    } finally {
      this.histories.pop();
    }
    for (const [cell, all] of history) {
      if (cell.ended) history.delete(cell);
      else if (outer) getOrAdd(outer, cell, () => [all[0]]).push(all.reduce(eitherContents));
    }
    return history;
  }
}
