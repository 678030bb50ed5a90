import { z } from 'zod';
import { getOrAdd } from '../../base/collections.js';
import { readYamlFile } from '../../base/yaml-file.js';
import { tagName } from '../../model/labels/labels.js';

const filled = z.string().trim().min(1, 'it must not be blank');

const rule = z.strictObject({
  tag: filled.transform(tagName),
  /** PostgreSQL roles, or Lake Formation principals. */
  withholdFrom: z.array(filled).optional(),
  /** A Snowflake tag, and its value. */
  as: filled
    .regex(/^(?:[a-z_][\w$]*\.){0,2}[a-z_][\w$]*$/i, 'it must be a name such as GOVERNANCE.TAGS.PII')
    .optional(),
  value: filled.max(256, 'Snowflake allows 256 characters').optional(),
});

const schema = z
  .strictObject({
    warehouse: z.enum(['postgres', 'snowflake', 'lakeformation']),
    namespace: filled,
    rules: z.array(rule).min(1, 'it needs at least one'),
    /** For PostgreSQL: functions that run with their owner's privileges, and are known to give out nothing tagged. */
    trustedFunctions: z.array(filled).optional(),
  })
  .superRefine(({ warehouse, rules }, context) => {
    const [needed, foreign] =
      warehouse === 'snowflake' ? (['as', ['withholdFrom']] as const) : (['withholdFrom', ['as', 'value']] as const);
    for (const [index, one] of rules.entries()) {
      const refuse = (key: string, message: string): void =>
        context.addIssue({ code: 'custom', path: ['rules', index, key], message, input: one });
      if (!one[needed]?.length) refuse(needed, `${warehouse} needs it`);
      for (const key of foreign) if (one[key]) refuse(key, `${warehouse} has no use for it`);
    }
  });

export type SyncRules = z.infer<typeof schema>;

/** For each role or principal, the tags that it may not read. */
export function withheldTags({ rules }: SyncRules): Map<string, string[]> {
  const tags = new Map<string, string[]>();
  for (const { tag, withholdFrom = [] } of rules) {
    for (const role of withholdFrom) getOrAdd(tags, role, () => []).push(tag);
  }
  return tags;
}

export function readSyncRules(path: string): Promise<SyncRules> {
  return readYamlFile(path, { name: 'rules file', schema, choices: ['warehouse'] });
}
