import { isDefined } from '../../base/collections.js';
import { environmentName } from '../../model/graph/environments.js';
import { filedNamespace, sortPrefix } from '../../model/graph/sort-keys.js';
import type { Naming, SubjectKind } from '../../model/identity/naming.js';
import { asCertain, type Label, labelOf, PREFIX, rolledUpAs, tagName } from '../../model/labels/labels.js';

export interface AssetFilter {
  namespace?: string | null;
  prefix?: string | null;
  environment?: string | null;
  tag?: string | null;
  tags?: readonly string[] | null;
  anyTags?: readonly string[] | null;
  possibleTag?: string | null;
  owner?: string | null;
  untagged?: boolean | null;
  unowned?: boolean | null;
}

/** The parameters of `query/catalog/labelled`. */
export interface LabelConditions {
  all: Label[];
  any: Label[] | null;
  /** A dataset has a possible tag in one of two forms. */
  possible: Label[] | null;
  none: Label[];
  present: string[];
  absent: string[];
}

export function labelConditions(filter: AssetFilter): LabelConditions {
  const { tag, tags, anyTags, possibleTag, owner, untagged, unowned } = filter;
  const asTag = (name: string): Label => labelOf('tag', tagName(name));
  const possible = isDefined(possibleTag) ? labelOf('possible', tagName(possibleTag)) : undefined;
  const prefixesWhere = (lacking: boolean): string[] => [
    ...(untagged === lacking ? [PREFIX.tag] : []),
    ...(unowned === lacking ? [PREFIX.owner] : []),
  ];
  return {
    all: [
      ...[tag, ...(tags ?? [])].filter(isDefined).map(asTag),
      ...(isDefined(owner) ? [labelOf('owner', owner.trim())] : []),
    ],
    any: anyTags?.map(asTag) ?? null,
    possible: possible ? [possible, rolledUpAs(possible)] : null,
    none: possible ? [asCertain(possible)] : [],
    present: prefixesWhere(false),
    absent: prefixesWhere(true),
  };
}

/** The parameters of `query/catalog/assets`. */
export interface NameConditions {
  namespace: string | null;
  environment: string | null;
  prefix: string;
  from: string;
  before: string;
}

const LAST_CHARACTER = '\u{10FFFF}';

export function nameConditions(naming: Naming, kind: SubjectKind, filter: AssetFilter): NameConditions {
  const prefix = (filter.prefix ?? '').toWellFormed();
  const namespace = isDefined(filter.namespace)
    ? filedNamespace(kind, naming.namespace(filter.namespace.toWellFormed()))
    : undefined;
  const from = sortPrefix(kind, namespace, prefix);
  const environment = environmentIn(filter);
  return { namespace: namespace ?? null, environment, prefix, from, before: from + LAST_CHARACTER };
}

export function environmentIn({ environment }: AssetFilter): string | null {
  return isDefined(environment) ? environmentName(environment) : null;
}
