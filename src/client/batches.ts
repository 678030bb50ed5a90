import { type FileEntry, isRecord } from '../model/files/entries.js';

// Far below the server's limits, so that other writers get their turn and progress is smooth.
const MAX_ENTRIES = 500;
const MAX_BYTES = 4 * 1024 * 1024;
const MAX_DELAY_MS = 1000;

/** Groups entries. A batch also ends when it has waited a second, so that `tail -f` can feed it. */
export async function* inBatches(entries: AsyncIterator<FileEntry>): AsyncGenerator<FileEntry[]> {
  let next = entries.next();
  while (!(await next).done) {
    const batch: FileEntry[] = [];
    let bytes = 0;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, MAX_DELAY_MS, undefined);
    });
    while (batch.length < MAX_ENTRIES) {
      const result = await Promise.race([next, late]);
      if (!result || result.done) break;
      bytes += isRecord(result.value) ? result.value.json.length : 0;
      if (bytes > MAX_BYTES && batch.length > 0) break;
      batch.push(result.value);
      next = entries.next();
    }
    clearTimeout(timer);
    yield batch;
  }
}
