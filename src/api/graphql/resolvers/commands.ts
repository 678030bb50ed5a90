// The mutations that the registry of commands answers by itself.

import { flatMapAll, uniqueBy } from '../../../base/collections.js';
import type { MutationDefinition } from '../../../commands/definition.js';
import { COMMANDS, type Command } from '../../../commands/index.js';
import { findAll } from '../../../query/reader/find.js';
import { NOW } from '../../../query/reader/moment.js';
import type { CommandRequest } from '../../service/headwater.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import { answered, type Payload } from '../payloads.js';

type Table = typeof COMMANDS;

/** Spelled out for each command, so that the compiler checks its input and result against schema.graphql. */
type CommandResolvers = {
  [Name in keyof Table as Table[Name] extends { prepare: unknown } ? Name : never]: Table[Name] extends {
    result: (input: infer Input, reader: never) => infer Result;
  }
    ? (parent: unknown, input: Input, context: Context) => Promise<Payload & Partial<Awaited<Result>>>
    : never;
};

type Options = Pick<CommandRequest, 'reason' | 'dryRun'>;
type AnyMutation = MutationDefinition<Options, object, object>;

async function run(command: string, definition: AnyMutation, input: Options, context: Context): Promise<Payload> {
  const { headwater, caller } = context;
  const outcome = await answered(context, async () => ({
    effect: await headwater.command({ caller, reason: input.reason, dryRun: input.dryRun }, async (reader) => {
      const payload = await definition.prepare(reader, input, caller);
      if (!payload) return [];
      return [...((await definition.implies?.(reader, payload)) ?? []), { command, ...payload }] as Command[];
    }),
  }));
  return outcome.effect ? { ...outcome, ...(await definition.result(input, context.reader)) } : outcome;
}

const mutations = Object.entries(COMMANDS)
  .filter(([, definition]) => 'prepare' in definition)
  .map(([command, definition]) => [
    command,
    (_: unknown, input: Options, context: Context) =>
      run(command, definition as unknown as AnyMutation, input, context),
  ]);

export const commandResolvers = {
  Mutation: Object.fromEntries(mutations) as CommandResolvers,
  AssetsPayload: {
    assets: async ({ named = [] }, _, { reader }) => {
      const found = await flatMapAll(named, (ref) => findAll(reader, ref, NOW));
      return uniqueBy(
        found.map(({ asset }) => asset),
        ({ key }) => key,
      );
    },
  },
  FindingsPayload: { findings: ({ findings = [] }) => findings },
} satisfies Resolvers;
