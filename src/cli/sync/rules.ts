import { z } from 'zod';
import { getOrAdd } from '../../base/collections.js';
import { readYamlFile } from '../../base/yaml-file.js';
import { tagName } from '../../model/labels/labels.js';

const filled = z.string().trim().min(1, 'it must not be blank');

const rule = z.strictObject({
  tag: filled.transform(tagName),
  /** PostgreSQL roles, or Lake Formation principals. */
  withholdFrom: z.array(filled).optional(),
  /** A tag of the warehouse's own, and its value. */
  as: filled
    .regex(/^(?:[a-z_][\w$]*\.){0,2}[a-z_][\w$]*$/i, 'it must be a name such as GOVERNANCE.TAGS.PII')
    .optional(),
  value: filled.max(256, 'it may have 256 characters').optional(),
  /** A masking policy, a masking function or a data policy. BigQuery's names have hyphens. */
  maskWith: filled
    .regex(/^(?:[a-z_][\w$-]*\.){0,2}[a-z_][\w$]*$/i, 'it must be a name such as governance.masks.hide')
    .optional(),
});

export type SyncRule = z.infer<typeof rule>;

/** For each warehouse, the keys of which a rule needs one. */
const MEANS = {
  postgres: ['withholdFrom'],
  snowflake: ['as', 'maskWith'],
  lakeformation: ['withholdFrom'],
  databricks: ['as', 'maskWith'],
  bigquery: ['maskWith'],
} satisfies Record<string, (keyof SyncRule)[]>;

const schema = z
  .strictObject({
    warehouse: z.enum(Object.keys(MEANS) as (keyof typeof MEANS)[]),
    namespace: filled,
    rules: z.array(rule).min(1, 'it needs at least one'),
    /** For PostgreSQL: functions that cannot be followed or run with their owner's privileges, and give out nothing tagged. */
    trustedFunctions: z.array(filled).optional(),
  })
  .superRefine(({ warehouse, rules }, context) => {
    const means: (keyof SyncRule)[] = MEANS[warehouse];
    for (const [index, one] of rules.entries()) {
      const refuse = (key: string, message: string): void =>
        context.addIssue({ code: 'custom', path: ['rules', index, key], message, input: one });
      const cannotMask = one.maskWith !== undefined && !means.includes('maskWith');
      if (cannotMask) refuse('maskWith', `${warehouse} cannot mask a column, only withhold it`);
      for (const key of ['withholdFrom', 'as', 'value'] as const) {
        if (one[key] && !means.includes(key === 'value' ? 'as' : key)) refuse(key, `${warehouse} has no use for it`);
      }
      const [first = '', other] = means;
      if (!means.some((key) => one[key]?.length)) refuse(first, `${warehouse} needs it${other ? `, or ${other}` : ''}`);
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
