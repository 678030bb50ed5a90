import { z } from 'zod';
import { keyOf } from '../../base/digest.js';
import { memoisedPair } from '../../base/memo.js';
import type { Name } from '../facts/reports.js';
import { unquoted } from '../schemas/spellings.js';
import { partOf } from './parts.js';

/** Enough for the tables of a million columns, at 20 or more to a table. */
const REMEMBERED_NAMES = 50_000;

const pattern = z.string().refine(
  (source) => {
    try {
      return Boolean(new RegExp(source));
    } catch {
      return false;
    }
  },
  { message: 'not a regular expression' },
);

const rewriteRule = z.strictObject({
  kind: z.enum(['dataset', 'job']),
  namespace: z.string().optional(),
  pattern,
  replacement: z.string(),
});

export const namingRulesSchema = z
  .strictObject({
    namespaceAliases: z.record(z.string(), z.string()).default({}),
    foldCase: z.array(z.string()).default([]),
    rewrite: z.array(rewriteRule).default([]),
    keepApart: z.array(pattern).optional(),
  })
  .refine(
    ({ namespaceAliases }) => Object.values(namespaceAliases).every((to) => !Object.hasOwn(namespaceAliases, to)),
    {
      path: ['namespaceAliases'],
      message: 'an alias must point to a namespace that is not an alias itself',
    },
  );

export type NamingRules = z.infer<typeof namingRulesSchema>;
export const NO_RULES: NamingRules = namingRulesSchema.parse({});

export type SubjectKind = 'dataset' | 'job';

export interface KeyedName extends Name {
  key: string;
}

export function keyed(kind: SubjectKind, { namespace, name }: Name): KeyedName {
  return { namespace, name, key: keyOf(kind, namespace, name) };
}

/** Turns names as they were sent into the names that the graph is keyed by. */
export class Naming {
  private readonly aliases: Map<string, string>;
  private readonly rewrites: (NamingRules['rewrite'][number] & { expression: RegExp })[];
  private readonly keptApart: RegExp[];

  /** Events repeat the same names without end. */
  private readonly resolvers = { dataset: this.resolverOf('dataset'), job: this.resolverOf('job') };

  constructor(readonly rules: NamingRules) {
    this.aliases = new Map(Object.entries(rules.namespaceAliases));
    this.rewrites = rules.rewrite.map((rule) => ({ ...rule, expression: new RegExp(rule.pattern, 'g') }));
    this.keptApart = (rules.keepApart ?? []).map((source) => new RegExp(source));
  }

  namespace(sent: string): string {
    return this.aliases.get(sent) ?? sent;
  }

  /** Applies all rules but rewriting, which needs a whole name. So this also works for a prefix. */
  spell(kind: SubjectKind, sent: Name): Name {
    const namespace = this.namespace(sent.namespace);
    const name = kind === 'dataset' ? unquoted(sent.name) : sent.name;
    const folds = this.rules.foldCase.some((folded) => this.namespace(folded) === namespace);
    return { namespace, name: folds ? name.toLowerCase() : name };
  }

  /** Applies all naming rules, but leaves a partition or shard its own name. */
  rewrite(kind: SubjectKind, sent: Name): Name {
    const { namespace, name } = this.spell(kind, sent);
    const rewritten = this.rewrites
      .filter((rule) => rule.kind === kind && this.namespace(rule.namespace ?? namespace) === namespace)
      .reduce((current, rule) => current.replace(rule.expression, rule.replacement), name);
    return { namespace, name: rewritten.toWellFormed() || name };
  }

  resolve(kind: SubjectKind, sent: Name): KeyedName {
    return this.resolvers[kind](sent.namespace, sent.name);
  }

  /** The two readings of a user's name: as the graph shows it, which must not be rewritten again, and as sent. */
  candidates(kind: SubjectKind, name: Name): [shown: KeyedName, sent: KeyedName] {
    const sent = this.resolve(kind, name);
    return [sent.name === name.name && sent.namespace === name.namespace ? sent : keyed(kind, name), sent];
  }

  private resolverOf(kind: SubjectKind): (namespace: string, name: string) => KeyedName {
    return memoisedPair((sentNamespace, sentName) => {
      const { namespace, name } = this.rewrite(kind, { namespace: sentNamespace, name: sentName });
      const isWhole = kind === 'job' || this.keptApart.some((expression) => expression.test(name));
      return keyed(kind, { namespace, name: (!isWhole && partOf({ namespace, name })?.series) || name });
    }, REMEMBERED_NAMES);
  }
}
