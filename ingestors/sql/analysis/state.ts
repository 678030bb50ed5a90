// All that statements leave for later ones, and what becomes of it in branches and loops.
import { getOrAdd } from '../../../src/base/collections.js';
import { eitherHeld, type Held, isSettled, widened } from './contents.js';

/** A variable, a temporary table, or anything else that one statement sets and another reads. */
export interface Cell {
  held?: Held;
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
type History = Map<Cell, (Held | undefined)[]>;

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

  get(cell: Cell): Held | undefined {
    this.watcher?.read(cell);
    if (cell.isShared) this.sharedUses++;
    return cell.held;
  }

  set(cell: Cell, held: Held | undefined): void {
    this.watcher?.wrote(cell, this.isCertain);
    if (cell.isShared) this.sharedUses++;
    this.put(cell, this.keepsAll ? eitherHeld(cell.held, held) : held);
  }

  add(cell: Cell, held: Held): void {
    const old = this.get(cell);
    this.set(cell, old ? eitherHeld(old, held) : held);
  }

  /** Any one of some pieces of work may run, or none. Each starts from the same state. */
  branches(works: readonly (() => void)[]): void {
    const ends = new Map<Cell, Held | undefined>();
    for (const work of works) {
      for (const [cell, [before]] of this.record(work)) {
        ends.set(cell, eitherHeld(ends.has(cell) ? ends.get(cell) : before, cell.held));
        cell.held = before;
      }
    }
    for (const [cell, held] of ends) this.put(cell, held);
  }

  /** Work that runs at another time than the script. Later work may see what it leaves, if it `lasts`. */
  aside(work: () => void, lasts: boolean): void {
    if (lasts) return this.branches([work]);
    for (const [cell, [before]] of this.record(work)) cell.held = before;
  }

  /** Work that may have stopped at any statement, if `stops` says so afterwards. Tells whether it added nothing. */
  partly(work: () => void, stops: () => boolean = () => true, widens: boolean = false): boolean {
    const history = this.record(work);
    let settled = true;
    for (const [cell, all] of stops() ? history : []) {
      const held = all.reduce(eitherHeld);
      settled &&= isSettled(all[0], held);
      this.put(cell, widens ? widened(all[0], held) : held);
    }
    return settled;
  }

  /** Each round can move a value one variable further, so it runs until nothing moves. */
  loop(work: () => void): void {
    // A watcher needs a second round, to see what each statement takes from the round before.
    const least = this.watcher && this.loops === 0 ? 2 : 1;
    this.loops++;
    for (let round = 0, settled = false; round < least || !settled; round++) {
      settled = this.partly(work, undefined, round > 0);
    }
    this.loops--;
  }

  private put(cell: Cell, held: Held | undefined): void {
    const history = this.histories.at(-1);
    if (history) getOrAdd(history, cell, () => [cell.held]).push(held);
    cell.held = held;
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
      else if (outer) getOrAdd(outer, cell, () => [all[0]]).push(all.reduce(eitherHeld));
    }
    return history;
  }
}
