import { totalmem } from 'node:os';
import { SetupError } from '../../../base/errors.js';
import { type Variable, variable } from '../../../base/settings.js';

/** Sizes in megabytes. */
export interface Memory {
  heap: number;
  pageCache: number;
}

export function memorySettings(): Memory {
  // A container's limit counts, where there is one.
  const machine = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20;
  const share = (fraction: number, least: number, most: number): number =>
    Math.round(Math.min(Math.max(machine * fraction, least), most));
  return {
    heap: sizeFrom('HEADWATER_NEO4J_HEAP') ?? share(1 / 4, 512, 4096),
    pageCache: sizeFrom('HEADWATER_NEO4J_PAGECACHE') ?? share(1 / 8, 128, 2048),
  };
}

function sizeFrom(name: Variable): number | undefined {
  const text = variable(name);
  if (!text) return undefined;
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([mg])(?:i?b)?$/.exec(text.toLowerCase()) ?? [];
  const megabytes = Math.round(Number(amount) * (unit === 'g' ? 1024 : 1));
  if (megabytes >= 1) return megabytes;
  throw new SetupError(`${name} must be a size such as 512m or 4g, not ${JSON.stringify(text)}.`);
}
