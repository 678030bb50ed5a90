// Guards Neo4j against a full disk, on which it hangs at start. A failed write can also leave half a transaction at the
// end of its log, after which it refuses to start. That transaction was never acknowledged, so it may be cut off.
import { existsSync, statfsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../../../base/errors.js';

const LEAST_MEGABYTES = 16;

export class Disk {
  private readonly marker: string;
  private wasFull: boolean;

  constructor(private readonly home: string) {
    this.marker = join(home, 'disk-was-full');
    this.wasFull = existsSync(this.marker);
  }

  requireRoom(): void {
    if (!this.isFull()) return;
    throw new SetupError(`The disk of ${this.home} has less than ${LEAST_MEGABYTES} MB free. Make room for Neo4j.`);
  }

  noteIfFull(): void {
    try {
      if (!this.isFull()) return;
      this.wasFull = true;
      // The marker tells a later Headwater process. An empty file needs no room on most disks.
      writeFileSync(this.marker, '');
    } catch {
      // Without the marker, this process still has `wasFull`.
    }
  }

  /** Settings that cut off a damaged log, but only after a full disk. Neo4j keeps the cut part in a zip file. */
  get overrides(): string[] {
    return this.wasFull ? ['internal.dbms.tx_log.fail_on_corrupted_log_files=false'] : [];
  }

  async recovered(): Promise<void> {
    this.wasFull = false;
    await rm(this.marker, { force: true });
  }

  private isFull(): boolean {
    const { blocks, bavail, bsize } = statfsSync(this.home);
    // Some network disks report no size at all.
    return blocks > 0 && bavail * bsize < LEAST_MEGABYTES * 2 ** 20;
  }
}
