import type { Name } from '../../model/facts/reports.js';
import type { SubjectKind } from '../../model/identity/naming.js';
import { type Label, namesOf } from '../../model/labels/labels.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';

type Row = [key: string, isJob: boolean, names: string[], labels: Label[], live: boolean];

const HOLDERS = statement<{ holders: Row[] }>('query/policy/holders');

/** All that a policy's selector looks at in a dataset or job. */
export interface SelectorTarget {
  key: string;
  kind: SubjectKind;
  names: readonly Name[];
  tags: string[];
}

function nameIn(fullName: string): Name {
  const cut = fullName.indexOf('\n');
  return { namespace: fullName.slice(0, cut), name: fullName.slice(cut + 1) };
}

/** Every dataset and job, removed ones too. */
export async function allSelectorTargets(
  cypher: Cypher,
): Promise<(SelectorTarget & { live: boolean; possibleTags: string[] })[]> {
  return (await cypher.run(HOLDERS))
    .flatMap(({ holders }) => holders)
    .map(([key, isJob, names, labels, live]) => ({
      key,
      kind: isJob ? 'job' : 'dataset',
      names: names.map(nameIn),
      tags: namesOf(labels, 'tag'),
      possibleTags: namesOf(labels, 'possible'),
      live,
    }));
}
