// Which assets a policy's selectors mean.
import type { Name } from '../../model/facts/reports.js';
import type { DatasetState, JobState } from '../../model/graph/state.js';
import type { SubjectKind } from '../../model/identity/naming.js';
import { namesOf } from '../../model/labels/labels.js';
import { matcherFor, type Selection } from '../../model/policy/assignments.js';
import { listOf } from '../../model/policy/fields.js';
import type { Policy, Selector } from '../../model/policy/format.js';
import { fitsNames, kindSelected } from '../../model/policy/patterns.js';
import { tierOf, valuesOf } from '../../model/policy/vocabulary.js';
import type { SelectorTarget } from '../../query/policy/selector-targets.js';
import type { Asset } from '../../query/reader/reader.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Rule } from '../requirements/index.js';

const COLUMN_NAMES = statement<{ key: string; names: string[] }>('query/policy/column-names');

export function namesOfHolder(state: DatasetState | JobState): readonly Name[] {
  return state.kind === 'dataset' ? state.names : [state];
}

export function holderOf({ container, presentLabels }: Asset): SelectorTarget {
  return {
    key: container.key,
    kind: container.kind,
    names: namesOfHolder(container),
    tags: namesOf(presentLabels, 'tag'),
  };
}

function selects(
  policy: Policy,
  selector: Selector,
  { kind, names, tags }: SelectorTarget,
  isException: boolean = false,
): boolean {
  const has = (wanted: Selector['tag'], held: readonly (string | undefined)[]): boolean =>
    wanted === undefined || listOf(wanted).some((one) => held.includes(one));
  return (
    fitsNames(selector, kind, names, isException) &&
    has(selector.tag, tags) &&
    has(selector.tier, [tierOf(policy, tags)]) &&
    has(selector.domain, valuesOf('domain', tags)) &&
    has(selector.purpose, valuesOf('purpose', tags))
  );
}

/** Whether the rule could apply, going by names alone and not by tags. */
export function mayApply({ match = {} }: Rule, kind: SubjectKind, names: readonly Name[]): boolean {
  return kindSelected(match) === kind && fitsNames(match, kind, names);
}

export function applies(policy: Policy, { match = {}, except }: Rule, holder: SelectorTarget): boolean {
  return (
    kindSelected(match) === holder.kind &&
    selects(policy, match, holder) &&
    !(except && selects(policy, except, holder, true))
  );
}

export function rulesFor(policy: Policy, holder: SelectorTarget): Rule[] {
  return (policy.rules ?? []).filter((rule) => applies(policy, rule, holder));
}

/** For each selection, the datasets and jobs that it matches or has a column of. */
export async function reachOf(
  cypher: Cypher,
  holders: readonly SelectorTarget[],
  selections: readonly Selection[],
): Promise<SelectorTarget[][]> {
  const candidates = selections.map((selection) =>
    holders.flatMap((holder) => {
      const matches = matcherFor(selection, holder.kind, holder.names);
      return matches ? [{ holder, matches }] : [];
    }),
  );
  const byColumn = new Set(candidates.flat().flatMap(({ holder, matches }) => (matches() ? [] : holder.key)));
  const columns = new Map((await runRows(cypher, COLUMN_NAMES, [...byColumn])).map(({ key, names }) => [key, names]));
  return candidates.map((some) =>
    some
      .filter(({ holder, matches }) => matches() || columns.get(holder.key)?.some((name) => matches(name)))
      .map(({ holder }) => holder),
  );
}
