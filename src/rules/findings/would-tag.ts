// What accepting a review of personal data would tag.
import { flatMapAll } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { PRESENT } from '../../base/time.js';
import type { FindingReport } from '../../model/findings/finding.js';
import type { ColumnState } from '../../model/graph/state.js';
import { declarationsAt, labelOf } from '../../model/labels/labels.js';
import { personalTagOf } from '../../model/policy/vocabulary.js';
import { PropagationRules } from '../../query/labels/definitions.js';
import { policyAt } from '../../query/policy/versions.js';
import { edgesOn, type ReadEdge } from '../../query/reader/edges.js';
import { findTarget, isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import { type Asset, type Column, isA, type Reader } from '../../query/reader/reader.js';
import { closure } from '../../query/reader/walk.js';

/** The columns that would gain the tag for certain, nearest first. */
export async function columnsToTag(reader: Reader, { kind, target }: FindingReport): Promise<Column[]> {
  const asset = kind === 'PERSONAL_DATA' ? await findTarget(reader, target, NOW) : undefined;
  if (!asset) return [];
  const [tag, rules] = [personalTagOf(await policyAt(reader)), await PropagationRules.at(reader.records, PRESENT)];
  const label = labelOf('tag', tag);
  const wouldGain = (column: Asset): boolean =>
    isLiveThen(column) &&
    !column.presentLabels.includes(label) &&
    !declarationsAt(column.state, 'block', PRESENT).some(({ name }) => name === tag);
  const edgesFrom = edgesOn(reader, { side: 'DOWNSTREAM', types: ['FEEDS', 'RETAINS'], moment: NOW });
  const carrying = async (from: string): Promise<ReadEdge[]> =>
    flatMapAll(await edgesFrom(from), async (edge) =>
      rules.across(label, edge.carries, false).includes(label) && wouldGain(await reader.get(edge.to, NOW))
        ? [edge]
        : [],
    );
  const starts = isA('column', asset) ? [asset] : await reader.columnsOf(asset);
  return reader.all<ColumnState>(await closure(keysOf(starts.filter(wouldGain)), 'DOWNSTREAM', carrying), NOW);
}
