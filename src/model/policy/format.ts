// A policy as it is written, apart from what its rules require.
import { z } from 'zod';
import { list, maybe, name, prose, retention, several, tagged, text } from './fields.js';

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

/** What every rule has. The keys that say what it requires are added by `rules/requirements`. */
export const ruleHead = z.strictObject({
  name: name
    .regex(/^[a-z\d][\w.-]{0,99}$/, 'use up to 100 letters, digits and . _ -')
    .describe('Findings are known by it.'),
  description: maybe(prose, 'Why the rule exists.'),
  severity: maybe(z.enum(['error', 'warning', 'info']), 'An error, the default, fails the gate.'),
  runbook: maybe(text.regex(/^https?:\/\/\S+$/, 'it must be an http or https link'), 'Where it says what to do.'),
  match: maybe(selector, 'What it applies to. Without it: every dataset.'),
  except: maybe(selector, 'What it leaves out.'),
});

export const policyOutline = z.strictObject({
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
  productionTargets: maybe(
    z.record(text, several(text, 'Its targets that are production.')),
    'By dbt project. Without it: prod or production, else the first target that was ingested.',
  ),
  maskingFunctions: maybe(list(name), 'SQL functions that mask their arguments, such as util.tokenize.'),
  assign: maybe(list(assignment), 'Labels by pattern.'),
  rules: maybe(list(ruleHead), 'What must hold.'),
});

export type Policy = z.infer<typeof policyOutline>;
export type NameSelector = z.infer<typeof nameSelector>;
export type Selector = z.infer<typeof selector>;
export type RuleHead = z.infer<typeof ruleHead>;
