// The whole format of a policy. policy.schema.json is made from this.
import { z } from 'zod';
import { list, maybe } from '../../model/policy/fields.js';
import { type Policy, policyOutline, ruleHead } from '../../model/policy/format.js';
import { REQUIREMENTS } from '../requirements/index.js';

const requirements = Object.entries(REQUIREMENTS).map(([key, { schema }]) => [key, schema] as const);
const rule = ruleHead.extend(Object.fromEntries(requirements) as object);

export const policySchema: z.ZodType<Policy> = policyOutline.extend({ rules: maybe(list(rule), 'What must hold.') });

export function jsonSchema(): string {
  return `${JSON.stringify({ title: 'Headwater policy', ...z.toJSONSchema(policySchema, { io: 'input' }) }, null, 2)}\n`;
}

/** The keys that take a boolean or a number. Every other value is text, even if YAML would read it otherwise. */
export function typedKeys(): string[] {
  return [...jsonSchema().matchAll(/"(\w+)": \{[^{}]*"type": "(?:boolean|number)"/g)].map(([, key = '']) => key);
}
