// The tags, owners and blocks that the enclosed facts declare, each with the periods in which the proof lists it.
import { assignedBy, commandedIn, type Declared, datasetsIn, declaredId, declaredIn } from './declared.js';
import type { DatedFact, EnclosedFacts } from './enclosed.js';
import type { FactGroup, FactGroups } from './fact-groups.js';
import type { ProofAsset, ProofBody } from './format.js';
import { addTo, earliest, grouped, type Json, object, objects, text } from './json.js';
import type { Names, Place } from './names.js';
import type { Period } from './span.js';

export interface StatedLabel extends Pick<Declared, 'kind' | 'name'> {
  on: Place;
  /** Absent for a command. */
  group?: FactGroup;
  fact: number;
  since: number;
  /** The first time at which an enclosed fact can have ended the label. */
  until: number;
  listed: Period[];
}

type BareLabel = Omit<StatedLabel, 'listed'>;

const FACETS = { tag: 'tags', owner: 'ownership' } as const;
const WITHDRAWN = new Map<unknown, Declared['kind']>([
  ['tagsRemove', 'tag'],
  ['ownersRemove', 'owner'],
  ['tagsUnblock', 'block'],
]);

function idOf({ kind, name, on }: Pick<BareLabel, 'kind' | 'name' | 'on'>): string {
  return `${on.dataset} ${declaredId({ kind, name, column: on.column })}`;
}

function labelStatedBy({ position, at }: DatedFact, dataset: number, { kind, name, column }: Declared): BareLabel {
  return { kind, name, on: { dataset, column }, fact: position, since: at, until: Number.POSITIVE_INFINITY };
}

/** A facet's label holds until its job sends that facet without the label, or the job is retired. */
function inFacets(groups: FactGroups, names: Names): BareLabel[] {
  const lists = new Map<string, { group: FactGroup; at: number; labels: BareLabel[]; ids: Set<string> }[]>();
  for (const group of groups.all.filter(({ isCommand }) => !isCommand)) {
    for (const fact of group.facts) {
      for (const mention of datasetsIn(fact.payload)) {
        const dataset = names.datasetOf(mention);
        for (const [kind, key] of Object.entries(FACETS)) {
          if (dataset < 0 || !object(mention.facets)[key]) continue;
          const labels = declaredIn(mention).flatMap((one) =>
            one.kind === kind ? labelStatedBy(fact, dataset, one) : [],
          );
          const ids = new Set(labels.map(idOf));
          addTo(lists, `${group.jobs[0]} ${dataset} ${kind}`, { group, at: fact.at, labels, ids });
        }
      }
    }
  }
  return [...lists.values()].flatMap((sent) =>
    sent.flatMap(({ group, at, labels }) =>
      labels.map((one) => {
        const id = idOf(one);
        const without = sent.filter((other) => other.at >= at && !other.ids.has(id)).map((other) => other.at);
        return { ...one, group, until: earliest([...without, groups.retirementOf(group)]) };
      }),
    ),
  );
}

/** What a command withdraws, each with the dataset as the command names it. */
export function withdrawnIn({ command, assets, names }: Json): (Declared & { target: Json })[] {
  const kind = WITHDRAWN.get(command);
  if (!kind) return [];
  return objects(assets).flatMap((target) =>
    (names as string[]).map((name) => ({ kind, name, column: text(target.column), target })),
  );
}

/** A steward's label holds until it is withdrawn. Rule-outs are left out, since they can lapse with no command. */
function inCommands(facts: EnclosedFacts, names: Names): BareLabel[] {
  const read = (labelsIn: typeof commandedIn): BareLabel[] =>
    facts
      .all('COMMAND')
      .flatMap((fact) => labelsIn(fact.payload).map((one) => labelStatedBy(fact, names.datasetOf(one.target), one)));
  const withdrawals = grouped(read(withdrawnIn), idOf);
  return read(commandedIn)
    .filter(({ kind }) => kind !== 'ruleOut')
    .map((one) => {
      const times = (withdrawals.get(idOf(one)) ?? []).map(({ since }) => since);
      return { ...one, until: earliest(times.filter((at) => at > one.since)) };
    });
}

/** A policy's labels hold until the next policy. It assigns them by patterns, which are tried on `places`. */
function inPolicies(facts: EnclosedFacts, names: Names, places: readonly Place[]): BareLabel[] {
  const policies = facts.commands('policyApply');
  return policies.flatMap((fact, index) =>
    places.flatMap(({ dataset, column }) =>
      assignedBy(fact.payload, names.namesOf(dataset), column).map((one) => ({
        ...labelStatedBy(fact, dataset, one),
        until: policies[index + 1]?.at ?? Number.POSITIVE_INFINITY,
      })),
    ),
  );
}

export function statedLabels(
  { assets, declarations }: ProofBody,
  facts: EnclosedFacts,
  groups: FactGroups,
  names: Names,
  places: readonly Place[],
): StatedLabel[] {
  const listed = grouped(declarations, ({ kind, name, asset }) =>
    idOf({ kind, name, on: assets[asset] as ProofAsset }),
  );
  return [...inFacets(groups, names), ...inCommands(facts, names), ...inPolicies(facts, names, places)].map(
    (labels) => ({ ...labels, listed: listed.get(idOf(labels)) ?? [] }),
  );
}
