// All that statements leave for later ones, and what becomes of it in branches and loops.
import { getOrAdd } from '../../../src/base/collections.js';
import { type Contents, eitherContents, isStable, widened } from './contents.js';

/** A variable, a temporary table, or anything else that one statement sets and another reads. */
export interface Cell {
  contents?: Contents;
  /** Its block or routine is over. */
  ended?: boolean;
  /** It belongs to the session, so any routine may use it. */
  isShared?: boolean;
}

/** Told which statements need which others. */
export interface CellWatcher {
  read(cell: Cell): void;
  /** `replaces` says that no later statement can see what it held before. */
  wrote(cell: Cell, replaces: boolean): void;
}

/** For each cell that changed, all that it has held, oldest first. */
type History = Map<Cell, (Contents | undefined)[]>;

export class State {
  watcher?: CellWatcher;
  /** After a GOTO, any statement may have been skipped. */
  keepsAll = false;
  /** How often anything of the session has been read or set. */
  sharedUses = 0;
  private loops = 0;
  private readonly histories: History[] = [];

  /** Whether the statement that runs now is certain to. */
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

  /** Any one of some pieces of work may run, or none. Each starts from the same state. */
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

  /** Work that runs at another time than the script. Later work may see what it leaves, if it `lasts`. */
  isolated(work: () => void, lasts: boolean): void {
    if (lasts) return this.branches([work]);
    for (const [cell, [before]] of this.record(work)) cell.contents = before;
  }

  /** Work that may have stopped at any statement, if `stops` says so afterwards. Tells whether it added nothing. */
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

  /** Each round can move a value one variable further, so it runs until nothing moves. */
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
