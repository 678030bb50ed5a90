// One edge as a fact reports it, and how the parse of a run's SQL corrects the edges of the run's events.
import { ensure } from './failure.js';
import type { Carried, Transformation } from './format.js';
import { placesGaps } from './gaps.js';
import { grouped, type Json, listOf, objects, text } from './json.js';
import { columnOf, covers, type Names } from './names.js';

/** `from` is absent for a dataset as a whole, and `to` for the whole output. */
export interface ReportedEdge {
  source: number;
  from?: string;
  to?: string;
  transformations: Transformation[];
  carried: Carried;
  parsed?: true;
}

function carriedBy(transformations: readonly Transformation[], markedMasked: boolean): Carried {
  if (transformations.length === 0) return markedMasked ? 'MASKED' : 'VALUES';
  const direct = transformations.filter(({ type }) => type !== 'INDIRECT');
  if (direct.length === 0) return 'INDIRECT';
  return direct.every(({ masking }) => masking) ? 'MASKED' : 'VALUES';
}

export function reportedEdge(names: Names, input: Json, to?: string, markedMasked: boolean = false): ReportedEdge {
  ensure(typeof input.namespace === 'string' && text(input.name), 'an input has no name');
  const given = listOf(input.transformations);
  for (const { type } of given) ensure(text(type), 'a transformation has no type');
  const transformations = given.map(({ type, subtype, description, masking }) => ({
    type: String(type).toUpperCase(),
    subtype: text(subtype),
    description: text(description),
    masking: masking === true,
  }));
  const [source, from] = [names.datasetOf(input), text(input.field)];
  return { source, from, to, transformations, carried: carriedBy(transformations, markedMasked) };
}

const endsOf = ({ source, from, to }: ReportedEdge): string =>
  JSON.stringify([source, from && columnOf(from), to && columnOf(to)]);

/**
 * A parse adds the edges that the events lack, and types those that they leave untyped. It weakens no edge from a
 * source that it could not follow fully. Since version 4, it also adds a direct edge beside indirect ones.
 */
export function withParse(names: Names, reported: readonly ReportedEdge[], output: Json, parse: Json): ReportedEdge[] {
  const found = [
    ...objects(output.columns).flatMap(({ name, inputs }) =>
      objects(inputs).map((one) => reportedEdge(names, one, text(name))),
    ),
    ...[...objects(output.dataset), ...objects(output.reads)].map((one) => reportedEdge(names, one)),
  ];
  const blind = grouped(objects(output.blind), (name) => names.datasetOf(name));
  const reaches = ({ columns }: Json, to?: string): boolean =>
    !to || !Array.isArray(columns) || columns.some((one) => covers(one, to) || covers(to, one));
  const isPartial = ({ source, to }: ReportedEdge): boolean =>
    (blind.get(source) ?? []).some((gap) => reaches(gap, to));
  const typing = new Set(found.filter((one) => one.carried === 'VALUES' || !isPartial(one)).map(endsOf));
  const direct = new Set(found.filter((one) => placesGaps(parse) && one.carried !== 'INDIRECT').map(endsOf));
  const kept = reported.filter((one) => one.carried !== 'INDIRECT' || !direct.has(endsOf(one)));
  const givesWay = (one: ReportedEdge): boolean =>
    one.transformations.length === 0 && one.carried === 'VALUES' && typing.has(endsOf(one));
  const [known, retyped] = [new Set(kept.map(endsOf)), new Set(reported.filter(givesWay).map(endsOf))];
  const added = found.filter((one) => retyped.has(endsOf(one)) || !known.has(endsOf(one)));
  return [...reported.filter((one) => !givesWay(one)), ...added.map((one): ReportedEdge => ({ ...one, parsed: true }))];
}
