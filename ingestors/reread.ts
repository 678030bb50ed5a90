import { readParse } from '../src/model/facts/parse.js';
import type { Reread } from '../src/model/facts/reports.js';
import { readEvent } from './formats/openlineage/index.js';
import { readSnapshot } from './formats/snapshot/index.js';

export const reread: Reread = (kind, payload) => {
  if (kind === 'PARSE') return readParse(payload);
  return kind === 'EVENT'
    ? readEvent(payload, { rules: 'none' })
    : readSnapshot(payload, { force: true, rules: 'none' });
};
