// A steward rules a tag out in view of a dataset's inputs at that time, so the verdict lapses with a new input.
import { groupBy, least } from '../../base/collections.js';
import type { AimedDeclaration } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';
import type { Group } from '../identity/links.js';
import { claimsOn } from './claimed.js';

/** The declarations, with each rule-out ended by the first input that is new since it was made. */
export async function withLapses(
  step: Step,
  group: Group,
  declarations: AimedDeclaration[],
): Promise<AimedDeclaration[]> {
  if (!declarations.some(({ kind }) => kind === 'ruleOut')) return declarations;
  const inputs = [
    ...(await claimsOn(step, group)).flatMap(({ sources, since }) => sources.map(({ key }) => ({ key, since }))),
    ...group.flatMap(({ declaredEdges }) => declaredEdges.map(({ from, since }) => ({ key: from, since }))),
  ];
  const firsts = [...groupBy(inputs, ({ key }) => key).values()].map((ofOne) => least(ofOne.map(({ since }) => since)));
  return declarations.map((declaration) => {
    const { kind, since, until } = declaration;
    if (kind !== 'ruleOut') return declaration;
    const later = firsts.filter((first) => first > since);
    return { ...declaration, until: least(later, until) };
  });
}
