import type { Draft } from '../store/documents/cache.js';

/** The wagers that the cache already counts on while Neo4j has yet to answer, oldest first. */
export class Unconfirmed {
  private readonly wagers: { draft: Draft; overlaps: boolean }[] = [];

  /** Only a commit's first try overlaps with the next commit. Its further tries expect to be alone. */
  get mayBeBuiltOn(): boolean {
    return this.wagers.at(-1)?.overlaps ?? false;
  }

  /** Keeps a draft. True if the cache now holds all that it wrote. */
  keep(draft: Draft, overlaps: boolean): boolean {
    this.wagers.push({ draft, overlaps });
    return draft.keep();
  }

  confirm(draft: Draft): void {
    if (this.wagers[0]?.draft === draft) this.wagers.shift();
  }

  /** Takes back a lost wager and any that built on it. False if it was never kept, or an earlier loss has taken it. */
  retract(lost: Draft): boolean {
    const index = this.wagers.findIndex(({ draft }) => draft === lost);
    if (index < 0) return false;
    for (const { draft } of this.wagers.splice(index)) draft.retract();
    return true;
  }
}
