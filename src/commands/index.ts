// What the rest of the server needs to know of commands, all taken from their definitions.

import type { Step } from '../apply/graph/step.js';
import type { Micros } from '../base/parse-time.js';
import type { Cause } from '../model/feed/cause.js';
import type { Definition } from './definition.js';
import * as COMMANDS from './definitions/index.js';

export { COMMANDS };

type Table = typeof COMMANDS;
type PayloadOf<Name extends keyof Table> = Parameters<Table[Name]['audit']>[0];

/** A command as the journal holds it. */
export type Command = { [Name in keyof Table]: { command: Name; reason?: string } & PayloadOf<Name> }[keyof Table];
export type CommandNamed<Name extends keyof Table> = Extract<Command, { command: Name }>;

export function isKnownCommand(payload: unknown): payload is Command {
  return Object.hasOwn(COMMANDS, String((payload as Partial<Command> | null)?.command));
}

/** True for the commands that rewrite older facts, and so list the new digests of those facts. */
export function isErasure(
  command: Command | null,
): command is CommandNamed<'textErase' | 'runsPrune' | 'journalRepair'> {
  return ['textErase', 'runsPrune', 'journalRepair'].includes(command?.command ?? '');
}

export function definitionOf({ command }: Command): Definition<Command> {
  const table: Table = COMMANDS;
  return table[command] as Definition<unknown>;
}

export async function applyCommand(step: Step, command: Command, at: Micros, cause: Cause): Promise<void> {
  // A damaged journal can hold a payload that is no command. The store must still open, to be repaired.
  if (isKnownCommand(command)) await definitionOf(command).apply?.(command, { step, at, cause });
}
