import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { InvalidInput } from '../../../src/base/errors.js';

// Bounds what one step can inflate to, and how much is retraced at a fault.
const STEP_BYTES = 8192;

/**
 * Inflates gzip, and yields everything before a fault before it throws.
 *
 * zlib drops the output of the call that meets a fault, which can be many whole records. So a scout goes one step
 * ahead, and the step that it fails on is taken a byte at a time.
 */
export async function* gunzip(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const scout = new Inflater();
  const inflater = new Inflater();
  try {
    for await (const chunk of chunks) {
      for (const step of slices(chunk, STEP_BYTES)) {
        await scout.write(step);
        for (const part of slices(step, scout.fault ? 1 : STEP_BYTES)) yield* await inflater.write(part);
        if (inflater.fault) throw inflater.fault;
      }
    }
    yield* await inflater.end();
    if (inflater.fault) throw inflater.fault;
  } finally {
    scout.close();
    inflater.close();
  }
}

class Inflater {
  fault: InvalidInput | undefined;
  private readonly output: Buffer[] = [];
  private readonly stream = createGunzip().on('data', (bytes: Buffer) => this.output.push(bytes));
  private onStopped = (): void => {};
  private readonly stopped = finished(this.stream)
    .catch((error: Error) => {
      this.fault = new InvalidInput(`the gzip data is damaged (${error.message}); what came before was read`);
    })
    .then(() => this.onStopped());

  async write(bytes: Buffer): Promise<Buffer[]> {
    if (this.fault) return [];
    await new Promise<void>((resolve) => {
      // zlib never calls back from a write that fails.
      this.onStopped = resolve;
      this.stream.write(bytes, () => resolve());
    });
    return this.output.splice(0);
  }

  async end(): Promise<Buffer[]> {
    this.stream.end();
    await this.stopped;
    return this.output.splice(0);
  }

  close(): void {
    this.stream.destroy();
  }
}

function* slices(bytes: Buffer, size: number): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}
