import { listed } from '../../base/text.js';
import { listOf, several, text } from '../../model/policy/fields.js';
import { fits } from '../../model/policy/patterns.js';
import { liveColumnsOf } from '../../query/reader/find.js';
import type { Requirement } from './requirement.js';

export const requireColumns: Requirement<string | string[]> = {
  schema: several(text, 'It needs a column for each of these patterns.'),
  kind: 'MISSING_COLUMN',
  appliesToJobs: false,
  staleOn: 'graph',
  async evaluate({ reader }, asset, patterns) {
    const columns = (await liveColumnsOf(reader, asset)).map(({ state }) => state);
    // Without a schema, nothing is known to be missing.
    if (columns.every(({ shapes }) => shapes.length === 0)) return [];
    const missing = listOf(patterns).filter((pattern) => !columns.some(({ name }) => fits(pattern, name)));
    return missing.length > 0 ? [{ asset, message: `${asset.state.name} has no column ${listed(missing)}.` }] : [];
  },
};
