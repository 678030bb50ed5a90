// The rules that the graph alone decides.

import { flatMapAll } from '../../base/collections.js';
import { listed } from '../../base/text.js';
import { columnPartOf } from '../../model/graph/state.js';
import { labelOf, namesOf, shownLabels } from '../../model/labels/labels.js';
import { listOf, type Policy, type Rule } from '../../model/policy/format.js';
import { fits } from '../../model/policy/patterns.js';
import { entryIn, tierOf, valuesOf } from '../../model/policy/vocabulary.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { liveColumnsOf } from '../../query/reader/find.js';
import { type Asset, type Dataset, isA } from '../../query/reader/reader.js';
import { type Bench, breachOf, evidenceOfTag, type Violation } from './violation.js';

function tagsOn({ presentLabels }: Asset): string[] {
  return namesOf(presentLabels, 'tag');
}

function isForbidden(policy: Policy, forbidden: readonly string[], tag: string): boolean {
  const rank = (tier: string | undefined): number => policy.tiers?.indexOf(tier ?? '') ?? -1;
  const own = rank(tierOf(policy, [tag]));
  return forbidden.includes(tag) || (own >= 0 && valuesOf('tier', forbidden).some((tier) => rank(tier) <= own));
}

/** One for each column with such a tag, so that a waiver of one leak hides no other. `ending` finishes the message. */
async function intrusions(
  { reader }: Bench,
  dataset: Dataset,
  breach: ReturnType<typeof breachOf>,
  isUnwanted: (tag: string) => boolean,
  ending: string,
): Promise<Violation[]> {
  const found = (asset: Asset, tag: string, sort: 'tag' | 'possible'): Violation => ({
    ...breach,
    asset,
    about: `${labelOf(sort, tag)} ${columnPartOf(asset.key)}`,
    message: `${tag} ${sort === 'tag' ? 'reaches' : 'may reach'} ${dottedName(asset)}${ending}.`,
    uncertain: sort === 'possible' || undefined,
    evidence: () => evidenceOfTag(reader, asset, labelOf(sort, tag)),
  });
  const certain = await flatMapAll(tagsOn(dataset).filter(isUnwanted), async (tag) => {
    const columns = (await liveColumnsOf(reader, dataset)).filter((column) => tagsOn(column).includes(tag));
    return (columns.length > 0 ? columns : [dataset]).map((asset) => found(asset, tag, 'tag'));
  });
  const possible = await flatMapAll(namesOf(dataset.presentLabels, 'possible').filter(isUnwanted), async (tag) => {
    const label = labelOf('possible', tag);
    const mayHave = ({ presentLabels }: Asset): boolean => shownLabels(presentLabels).includes(label);
    const columns = (await liveColumnsOf(reader, dataset)).filter(mayHave);
    // A doubt about the whole dataset is one finding, and not one for each of its columns.
    const isWhole = dataset.presentLabels.includes(label) && (columns.length > 0 || mayHave(dataset));
    return (isWhole ? [dataset] : columns).map((asset) => found(asset, tag, 'possible'));
  });
  return [...certain, ...possible];
}

function misuses(bench: Bench, dataset: Dataset, rule: Rule): Promise<Violation[]> {
  return flatMapAll(valuesOf('purpose', tagsOn(dataset)), async (purpose) => {
    const isUnwanted = (tag: string): boolean => {
      const allowed = entryIn(bench.policy.tags, tag)?.purposes;
      return allowed !== undefined && !listOf(allowed).includes(purpose);
    };
    const found = await intrusions(
      bench,
      dataset,
      breachOf(rule, 'PURPOSE'),
      isUnwanted,
      `, and may not be used for ${purpose}`,
    );
    return found.map((violation) => ({ ...violation, about: `${violation.about} ${purpose}` }));
  });
}

async function missingColumns({ reader }: Bench, dataset: Dataset, rule: Rule): Promise<Violation[]> {
  const columns = (await liveColumnsOf(reader, dataset)).map(({ state }) => state);
  // Without a schema, nothing is known to be missing.
  if (columns.every(({ shapes }) => shapes.length === 0)) return [];
  const missing = listOf(rule.requireColumns).filter((pattern) => !columns.some(({ name }) => fits(pattern, name)));
  const message = `${dataset.state.name} has no column ${listed(missing)}.`;
  return missing.length > 0 ? [{ ...breachOf(rule, 'MISSING_COLUMN'), asset: dataset, message }] : [];
}

export async function graphViolations(bench: Bench, asset: Asset, rule: Rule): Promise<Violation[]> {
  const { policy } = bench;
  const lacks = (kind: 'NO_OWNER' | 'NO_TIER', what: string): Violation[] => [
    { ...breachOf(rule, kind), asset, message: `${asset.state.name} has no ${what}.` },
  ];
  const unowned =
    rule.requireOwner && namesOf(asset.presentLabels, 'owner').length === 0 ? lacks('NO_OWNER', 'owner') : [];
  if (!isA('dataset', asset)) return unowned;
  const forbidden = listOf(rule.forbidTags);
  const isUnwanted = (tag: string): boolean => isForbidden(policy, forbidden, tag);
  return [
    ...unowned,
    ...(rule.requireTier && tierOf(policy, tagsOn(asset)) === undefined ? lacks('NO_TIER', 'tier') : []),
    ...(forbidden.length > 0 ? await intrusions(bench, asset, breachOf(rule, 'FORBIDDEN_TAG'), isUnwanted, '') : []),
    ...(rule.limitPurposes ? await misuses(bench, asset, rule) : []),
    ...(rule.requireColumns ? await missingColumns(bench, asset, rule) : []),
  ];
}
