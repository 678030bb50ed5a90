// Moves the descriptions that are in no event. One that a steward wrote in Headwater stays.

import { z } from 'zod';
import { FACETS, routeOf } from '../../../ingestors/connectors/marquez/catalog.js';
import { describe, keyOf, type Subject } from '../../../ingestors/connectors/marquez/names.js';
import { uniqueBy } from '../../base/collections.js';
import { shortDigest } from '../../base/digest.js';
import { textAt } from '../../base/json.js';
import type { Name } from '../../model/facts/reports.js';
import { scrubText } from '../../model/facts/secrets.js';
import { tagName } from '../../model/labels/labels.js';
import type { Call } from '../bulk.js';
import { DESCRIBE } from '../declarations.js';
import { TAG_DEFINE, TAG_RULES } from '../tag.js';
import type { ImportContext } from './context.js';
import { command, lookUp, refOf } from './requests.js';

interface Description {
  id: string;
  where: string;
  text: string;
}

interface OfAsset extends Description {
  subject: Subject;
  inMarquez: Name;
}

const DOCUMENTED = {
  dataset: `query DatasetDescription($namespace: String!, $name: String!) {
    result: dataset(namespace: $namespace, name: $name) { id description facets } }`,
  job: `query JobDescription($namespace: String!, $name: String!) {
    result: job(namespace: $namespace, name: $name) { id description facets } }`,
} as const;
const DESCRIBED = z.object({ description: z.string().nullish(), facets: FACETS });

const documentationIn = (facets: unknown): string | undefined => textAt(facets, 'documentation', 'description');

function isNew({ state }: ImportContext, { id, text }: Description): boolean {
  return text.trim() !== '' && state.declared[id] !== shortDigest(text);
}

/** Sets a description unless a steward has written another, which is `current`. Returns whether it was set. */
async function settle(
  { state, warn, fail }: ImportContext,
  { id, where, text }: Description,
  current: string | null,
  set: () => Promise<string | undefined>,
): Promise<boolean> {
  const isFree = current === null || shortDigest(current) === state.declared[id];
  if (!isFree && current !== text) {
    warn(where, "It has a description in Headwater, which stays in place of Marquez's.");
  }
  const refusal = isFree ? await set() : undefined;
  if (refusal) fail(where, refusal);
  else state.declared[id] = shortDigest(text);
  return isFree && !refusal;
}

async function describeAssets(context: ImportContext): Promise<number> {
  const { api, client, catalog, subjectOfJob } = context;
  const of = (subject: Subject, inMarquez: Name & z.infer<typeof DESCRIBED>): OfAsset => ({
    id: `description ${keyOf(subject)}`,
    where: describe(subject),
    text: scrubText(inMarquez.description ?? ''),
    subject,
    inMarquez,
  });
  const all = catalog.namespaces.flatMap(({ datasets, jobs }) => [
    ...datasets.items.map((each) => of({ kind: 'dataset', namespace: each.namespace, name: each.name }, each)),
    ...jobs.items.map((job) => of(subjectOfJob(job), job)),
  ]);
  const found = await lookUp(
    client,
    all.filter((each) => isNew(context, each)),
    ({ subject: { kind, namespace, name } }) =>
      [DOCUMENTED[kind], { namespace, name }] as Call<(typeof DOCUMENTED)[typeof kind]>,
  );

  let made = 0;
  for (const [item, asset] of uniqueBy(found, ([{ id }, asset]) => asset?.id ?? id)) {
    const { subject, text } = item;
    if (!asset) context.warn(item.where, 'No event names it, so its description is not moved.');
    if (!asset || documentationIn(asset.facets) === text) continue;
    // A description from a producer's facet is not declared, since that would override the producer's later ones.
    // Marquez's lists leave most facets out, so the asset is fetched.
    const now = await api.find(routeOf(subject.kind, item.inMarquez), DESCRIBED);
    if (scrubText(now?.description ?? '') !== text || documentationIn(now?.facets) === now?.description) continue;
    const current = asset.description === documentationIn(asset.facets) ? null : asset.description;
    const set = (): Promise<string | undefined> =>
      command(client, DESCRIBE, { asset: refOf(subject), description: text });
    if (await settle(context, item, current, set)) made++;
  }
  return made;
}

async function describeTags(context: ImportContext): Promise<number> {
  const { client, catalog } = context;
  const { tags } = await client.graphql(TAG_RULES);
  const described = catalog.tags
    .filter(({ description }) => description?.trim())
    .map(({ name, description }) => ({ name: tagName(name), text: scrubText(description ?? '') }));
  let made = 0;
  for (const { name, text } of uniqueBy(described, (tag) => tag.name)) {
    const item = { id: `description of tag ${name}`, where: `tag ${name}`, text };
    // A definition replaces the whole rule, so the rest of it is sent back.
    const rule = tags.find((tag) => tag.name === name);
    const set = (): Promise<string | undefined> =>
      command(client, TAG_DEFINE, { tag: { ...rule, name, description: text } });
    if (isNew(context, item) && (await settle(context, item, rule?.description ?? null, set))) made++;
  }
  return made;
}

/** Returns how many it set. */
export async function moveDescriptions(context: ImportContext): Promise<number> {
  for (const { name, description } of context.catalog.namespaces) {
    // Marquez describes its default namespace itself.
    if (description && name !== 'default') {
      context.warn(name, "A namespace's description is not moved: Headwater keeps none.");
    }
  }
  return (await describeAssets(context)) + (await describeTags(context));
}
