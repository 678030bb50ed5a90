import type { Reread } from '../src/facts/reports.js';
import { readEvent } from './openlineage/index.js';
import { readSnapshot } from './snapshot/index.js';

export const reread: Reread = (kind, payload) =>
  kind === 'EVENT' ? readEvent(payload) : readSnapshot(payload, { force: true });
