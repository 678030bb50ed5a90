// What the tags of the rules mean on this server.
import { flatMapAll, unique } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { listed } from '../../base/text.js';
import type { Client } from '../../client/client.js';
import type { Policy } from '../../model/policy/format.js';
import { isCoveredBy, tagFor } from '../../model/policy/vocabulary.js';
import type { SyncRules } from './rules.js';

const VOCABULARY = 'query Vocabulary { policy { document } tags { name } }';
const EVER_USED = `query EverUsed($tags: [String!]) { audit(filter: { tags: $tags }, first: 1) { nodes { cursor } } }`;

/**
 * Replaces each rule on a tier by one for each tag that implies that tier or a higher one. Refuses a tag that the server
 * has never had, since a misspelt one would restrict nothing.
 */
export async function withMeanings(client: Client, rules: SyncRules): Promise<{ rules: SyncRules; policy: Policy }> {
  const vocabulary = await client.graphql(VOCABULARY);
  const policy = (vocabulary.policy?.document ?? {}) as Policy;
  const known = unique([
    ...vocabulary.tags.map(({ name }) => name),
    ...Object.keys(policy.tags ?? {}),
    ...(policy.tiers ?? []).map((tier) => tagFor('tier', tier)),
  ]);
  const unknown = await flatMapAll(unique(rules.rules.map(({ tag }) => tag)), async (tag) =>
    known.includes(tag) || (await client.graphql(EVER_USED, { tags: [tag] })).audit.nodes.length > 0 ? [] : [tag],
  );
  if (unknown.length > 0) {
    throw new InvalidInput(
      `The server has no tag ${listed(unknown)}. It has ${listed(known) || 'none'}. If the tag is yet to be used, name it with \`headwater tag define\`.`,
    );
  }
  const expanded = rules.rules.flatMap((rule) =>
    unique([rule.tag, ...known.filter((tag) => isCoveredBy(policy, [rule.tag], tag))]).map((tag) => ({
      ...rule,
      tag,
      value: rule.value ?? rule.tag,
    })),
  );
  return { rules: { ...rules, rules: expanded }, policy };
}
