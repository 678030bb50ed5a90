// A policy as it is written. policy.schema.json is made from this.
import { z } from 'zod';
import { LIMITS } from '../../base/limits.js';
import { tagName } from '../labels/labels.js';
import { DURATION } from './durations.js';

const text = z
  .string()
  .trim()
  .min(1, 'it is blank')
  .max(LIMITS.labelLength, `the limit is ${LIMITS.labelLength} characters`);
const name = text.toLowerCase();
const tagged = text.overwrite(tagName);
const prose = z.string().trim().max(LIMITS.textLength, `the limit is ${LIMITS.textLength} characters`);
const amount = z.number().min(0, 'it is negative');
const retention = name.regex(/^\d{1,5}(?:d|w|mo|y)$/, 'write it as 30d, 8w, 6mo or 2y');
const age = name.regex(DURATION, 'write it as 30m, 12h, 7d or 2w');

/** Every key of a policy is optional unless it says otherwise. */
function maybe<T extends z.ZodType>(type: T, description: string): z.ZodOptional<T> {
  return type.optional().describe(description);
}

function several(
  item: z.ZodString,
  description: string,
): z.ZodOptional<z.ZodUnion<[z.ZodString, z.ZodArray<z.ZodString>]>> {
  return maybe(
    z.union([item, z.array(item).min(1, 'the list is empty')], 'it must be text, or a list of texts'),
    description,
  );
}

const names = {
  namespace: several(text, 'Patterns for the namespace. * stands for any text.'),
  dataset: several(text, 'Patterns for any name of a dataset.'),
  job: several(text, 'Patterns for the name of a job. With it, jobs are selected and no datasets.'),
};

const nameSelector = z.strictObject({
  ...names,
  column: several(text, 'Patterns for the name of a column. With it, columns are selected.'),
});

const selector = z.strictObject({
  ...names,
  tag: several(tagged, 'It has one of these tags.'),
  tier: several(name, 'Its tier is one of these.'),
  domain: several(name, 'It is in one of these domains.'),
  purpose: several(name, 'It is used for one of these purposes.'),
});

const tag = z.strictObject({
  description: maybe(prose, 'What it means.'),
  personal: maybe(z.boolean(), 'It marks personal data, and so belongs in the register of processing.'),
  tier: maybe(name, 'The least tier of whatever has it.'),
  retention: maybe(retention, 'The longest that whatever has it may be kept.'),
  purposes: several(name, 'The only purposes that it may be used for.'),
  maskedAs: maybe(tagged, 'The tag that it becomes past a hash or another mask.'),
  retained: maybe(
    z.boolean(),
    'When an edge ends: true keeps it until the rows are known to be gone, and false drops it.',
  ),
  flow: maybe(z.enum(['downstream', 'upstream', 'none']), 'Which way it travels.'),
  crossesMasking: maybe(z.boolean(), 'It crosses edges that mask their values.'),
  crossesIndirect: maybe(z.boolean(), 'It crosses edges that carry no values, such as those of a filter.'),
});

const purpose = z.strictObject({
  description: maybe(prose, 'What the data is processed for.'),
  lawfulBasis: maybe(prose, 'Such as consent or contract.'),
  subjects: maybe(prose, 'Whose data it is.'),
  recipients: maybe(prose, 'To whom it is disclosed.'),
  transfers: maybe(prose, 'To which third countries it goes, and under which safeguards.'),
  security: maybe(prose, 'The technical and organisational measures.'),
});

const assignment = z.strictObject({
  match: nameSelector.describe('What it applies to, now and later.'),
  except: maybe(nameSelector, 'What it leaves out.'),
  tags: several(tagged, 'Tags to declare.'),
  tier: maybe(name, 'A tier to declare.'),
  terms: several(name, 'Glossary terms to declare.'),
  retention: maybe(retention, 'How long it may be kept.'),
  purposes: several(name, 'What it is used for.'),
  domain: maybe(name, 'The domain that it belongs to.'),
  owners: several(text, 'Owners to declare.'),
  stewards: several(text, 'Stewards to declare.'),
});

export const REQUIREMENTS = {
  forbidTags: several(tagged, 'These tags must not reach it. A tier stands for the higher ones too.'),
  limitPurposes: maybe(z.boolean(), 'It must hold no tag that does not allow one of its purposes.'),
  requireOwner: maybe(z.boolean(), 'It needs an owner.'),
  requireTier: maybe(z.boolean(), 'It needs a tier.'),
  requireColumns: several(text, 'It needs a column for each of these patterns.'),
  requireTests: several(text, 'Each pattern needs a test, and all that it matches must pass. * is every test.'),
  protect: maybe(z.boolean(), 'No breaking change to it, or to what it is made from.'),
  freshness: maybe(age, 'The longest that it may go unwritten.'),
  rowCount: maybe(
    z.strictObject({ min: amount.optional(), max: amount.optional() }),
    'Bounds for the rows of a write.',
  ),
  certifiedFor: maybe(name, 'Its jobs run only SQL that was approved for this environment.'),
};

const rule = z.strictObject({
  name: name
    .regex(/^[a-z\d][\w.-]{0,99}$/, 'use up to 100 letters, digits and . _ -')
    .describe('Findings are known by it.'),
  description: maybe(prose, 'Why the rule exists.'),
  severity: maybe(z.enum(['error', 'warning', 'info']), 'An error, the default, fails the gate.'),
  runbook: maybe(text.regex(/^https?:\/\/\S+$/, 'it must be an http or https link'), 'Where it says what to do.'),
  match: maybe(selector, 'What it applies to. Without it: every dataset.'),
  except: maybe(selector, 'What it leaves out.'),
  ...REQUIREMENTS,
});

function list<T extends z.ZodType>(item: T): z.ZodArray<T> {
  return z.array(item).max(LIMITS.policyItems, `the limit is ${LIMITS.policyItems} items`);
}

export const policySchema = z.strictObject({
  tiers: maybe(list(name), 'The tiers, lowest first. The highest that reaches an asset wins.'),
  tags: maybe(z.record(tagged, tag), 'How tags travel, and what they imply.'),
  terms: maybe(z.record(name, prose), 'Glossary terms, each with its definition. They follow plain copies only.'),
  purposes: maybe(z.record(name, purpose), 'What data is used for.'),
  domains: maybe(
    z.record(
      name,
      z.strictObject({ description: prose.optional(), owner: maybe(text, 'Suggested for its unowned assets.') }),
    ),
    'The parts of the business.',
  ),
  owners: maybe(
    z.record(text, z.strictObject({ description: prose.optional(), contacts: z.record(text, text).optional() })),
    'People and teams, and how to reach them.',
  ),
  controller: maybe(
    z.strictObject({ name: prose.optional(), contact: prose.optional(), dataProtectionOfficer: prose.optional() }),
    'Who answers for the processing, for the register.',
  ),
  reviews: maybe(
    z.strictObject({
      personalData: maybe(z.boolean(), 'Review new columns that look personal. On by default.'),
      personalTag: maybe(tagged, 'The tag that accepting such a review declares. pii by default.'),
      volume: maybe(z.boolean(), 'Review row counts that are far from their history. On by default.'),
    }),
    'The built-in reviews.',
  ),
  maskingFunctions: maybe(list(name), 'SQL functions that mask their arguments, such as util.tokenize.'),
  assign: maybe(list(assignment), 'Labels by pattern.'),
  rules: maybe(list(rule), 'What must hold.'),
});

export type Policy = z.infer<typeof policySchema>;
export type NameSelector = z.infer<typeof nameSelector>;
export type Selector = z.infer<typeof selector>;
export type Rule = z.infer<typeof rule>;

/** A value that may be written as one or as a list. */
export function listOf(value: string | readonly string[] | undefined): readonly string[] {
  return typeof value === 'string' ? [value] : (value ?? []);
}

export function jsonSchema(): string {
  return `${JSON.stringify({ title: 'Headwater policy', ...z.toJSONSchema(policySchema, { io: 'input' }) }, null, 2)}\n`;
}
