// Finds the assets off a proof's paths that may still hold their values: past a doubt, or in an ended edge's old rows.
import { flatMapAll, getOrAdd, mapAll } from '../../base/collections.js';
import { CARRIES } from '../../model/facts/reports.js';
import { assetKeyOf, datasetKeyOf, isAnyColumnKey, isColumnKey, isNamedColumnKey } from '../../model/graph/state.js';
import { labelOf, nameOf, namesOf } from '../../model/labels/labels.js';
import type { PropagationRules } from '../../query/labels/definitions.js';
import { isLineageEdge, type LabelEdge, labelEdgesOn } from '../../query/labels/label-edges.js';
import { doubtedLabelsOf, heldTags, labelsOf, possibleTagsOf } from '../../query/labels/labelling.js';
import { endOn, type ReadEdge } from '../../query/reader/edges.js';
import { instant, type Moment } from '../../query/reader/moment.js';
import type { Reader } from '../../query/reader/reader.js';
import type { ProofQuery } from './query.js';
import type { Region } from './region.js';
import type { SizeBudget } from './size-budget.js';

export class OffPathReach {
  /** The assets off the paths that tags reach, for certain or possibly. */
  readonly keys = new Set<string>();
  /** The doubts, and the edges whose rows are still there. */
  readonly edges: ReadEdge[] = [];
  truncated = false;
  private readonly end: Moment;

  constructor(
    private readonly reader: Reader,
    private readonly rules: PropagationRules,
    private readonly query: ProofQuery,
  ) {
    this.end = instant(query.moment.at);
  }

  async explore({ members }: Region, budget: SizeBudget): Promise<void> {
    const { side, question } = this.query;
    const waysOf = labelEdgesOn(this.reader, side, this.end);
    const levels = new Map<number, string[]>();
    const starts = await flatMapAll(members, async (member) =>
      question.tag === undefined || (await this.tagsAt(member[0])).length > 0 ? [member] : [],
    );
    for (const [key, depth] of starts) getOrAdd(levels, depth, () => []).push(key);
    const seen = new Set(members.keys());
    while (levels.size > 0) {
      const depth = Math.min(...levels.keys());
      const level = levels.get(depth) ?? [];
      levels.delete(depth);
      const found = await flatMapAll(level, async (key) =>
        mapAll(
          (await waysOf(key)).filter((way) => this.isOffPath(way, members.has(key))),
          async (way) => ({ way, goesOn: await this.goesOn(key, way) }),
        ),
      );
      for (const { way, goesOn } of found) {
        const [key, isListed] = [endOn(side, way), way.type === 'MAY_FEED' || Boolean(way.carries & CARRIES.retained)];
        if (isLineageEdge(way) && depth >= (question.depth ?? Number.POSITIVE_INFINITY)) {
          this.truncated ||= isListed || (goesOn && !seen.has(key));
          continue;
        }
        if (isListed && isLineageEdge(way)) this.edges.push(way);
        if (!goesOn || seen.has(key)) continue;
        seen.add(key);
        getOrAdd(levels, depth + Number(isLineageEdge(way)), () => []).push(key);
        if (isLineageEdge(way) || isNamedColumnKey(key)) this.keys.add(assetKeyOf(key));
      }
      budget.spendItems(found.length);
    }
  }

  /** The region already has its members' edges. Upstream of a run, other jobs' writes to its outputs are left out. */
  private isOffPath(way: LabelEdge, isFromMember: boolean): boolean {
    if (!isLineageEdge(way)) return true;
    const { run, side } = this.query;
    const isIntoOutput = side === 'UPSTREAM' && run?.outputs.some(({ key }) => key === datasetKeyOf(way.to));
    if (isIntoOutput && way.job !== run?.run.job.key) return false;
    return !isFromMember || way.type === 'MAY_FEED' || Boolean(way.carries & CARRIES.retained);
  }

  /** Whether the walk continues, which it does as far as tags go. From a column it always visits the dataset. */
  private async goesOn(near: string, way: LabelEdge): Promise<boolean> {
    const far = endOn(this.query.side, way);
    if (!isLineageEdge(way) && (isAnyColumnKey(far) || !isColumnKey(far))) return true;
    const there = await this.tagsAt(far);
    if (way.type === 'HAS') {
      const doubted = await doubtedLabelsOf(this.reader, await this.reader.get(near, this.end));
      return doubted.some((label) => there.includes(nameOf(label)));
    }
    if (way.type !== 'FEEDS' || there.length === 0) return there.length > 0;
    const here = await this.tagsAt(near);
    const [from, to] = this.query.side === 'UPSTREAM' ? [there, here] : [here, there];
    return from.some((tag) =>
      this.rules.across(labelOf('tag', tag), way.carries, false).some((label) => to.includes(nameOf(label))),
    );
  }

  /** An asset's certain and possible tags. A proof of a tag counts only that tag and its unmasked forms. */
  private async tagsAt(key: string): Promise<string[]> {
    const { reader, rules } = this;
    const { tag } = this.query.question;
    const asset = await reader.get(assetKeyOf(key), this.end);
    const [certain, possible] = await Promise.all([
      isColumnKey(asset.key)
        ? labelsOf(reader, asset).then((labels) => namesOf(labels, 'tag'))
        : heldTags(reader, asset),
      possibleTagsOf(reader, asset),
    ]);
    const counted = tag === undefined ? undefined : [tag, ...rules.unmasked(labelOf('tag', tag)).map(nameOf)];
    return [...certain, ...possible].filter((name) => counted?.includes(name) ?? true);
  }
}
