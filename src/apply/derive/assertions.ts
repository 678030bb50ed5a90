// Collects all that asserts edges into one dataset, in one form: claims of runs, renames, and declared edges.
import { mapAll } from '../../base/collections.js';
import { FOREVER } from '../../base/time.js';
import { CARRIES, carriesOf } from '../../model/facts/reports.js';
import { timelinesOf } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import type { Group } from '../identity/links.js';
import { type Assertion, claimsOn } from './claimed.js';
import { type Copy, copiesInto } from './dataset.js';

const IDENTITY = [{ type: 'DIRECT', subtype: 'IDENTITY', description: 'RENAME', masking: false }];

async function copied(step: Step, { from, at, job, run, columns }: Copy): Promise<Assertion> {
  const retirements = job === undefined ? [] : (await step.job(job)).retirements;
  const asCopy = { transformations: IDENTITY, carries: CARRIES.values };
  return {
    scope: ':rename',
    job,
    renamedBy: run,
    since: at,
    until: retirements.find((time) => time > at) ?? FOREVER,
    sources: [{ key: from }],
    edges: columns.map(({ name }) => ({ source: from, from: name, to: name, ...asCopy })),
  };
}

function declared(group: Group): Assertion[] {
  return group
    .flatMap(({ declaredEdges }) => declaredEdges)
    .map(({ from, columns, transformations, authorship, since, until }) => ({
      scope: ':declared',
      declaration: authorship,
      since,
      until,
      sources: [{ key: from }],
      edges: columns ? [{ source: from, ...columns, transformations, carries: carriesOf(transformations) }] : [],
    }));
}

/** The assertions that are in no claim log. */
export async function copiesAndDeclaredEdges(step: Step, views: Views, group: Group): Promise<Assertion[]> {
  const copies = await copiesInto(views, group, await timelinesOf(step, group));
  return [...(await mapAll(copies, (copy) => copied(step, copy))), ...declared(group)];
}

export async function assertionsOn(step: Step, views: Views, group: Group): Promise<Assertion[]> {
  return [...(await claimsOn(step, group)), ...(await copiesAndDeclaredEdges(step, views, group))];
}
