// A tool is a command of the command line, so that the two cannot differ.
import { type Command, CommanderError } from 'commander';
import { z } from 'zod';
import { isDefined } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { capture } from '../terminal.js';

type Value = string | number | boolean | undefined | string[];

/** Runs a command with these words. Options go by their names in camel case. */
export type Runner = (
  command: Command,
  words: (string | undefined)[],
  options: Record<string, Value>,
) => Promise<string[]>;

export interface Tool<Input = never> {
  description: string;
  input: z.ZodType;
  answer: (input: Input, run: Runner) => Promise<string[]>;
}

export function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  answer: Tool<z.infer<z.ZodObject<Shape>>>['answer'],
): Tool {
  return { description, input: z.strictObject(shape), answer };
}

function flagsOf(options: Record<string, Value>): string[] {
  return Object.entries(options).flatMap(([name, given]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const values = [given].flat().filter((value) => value !== undefined && value !== false);
    return values.map((value) => (value === true ? flag : `${flag}=${value}`));
  });
}

export function runnerFor(url: string | undefined): Runner {
  return async (command, words, options) => {
    command.exitOverride().configureOutput({ writeErr: () => {} });
    // After `--`, no word can be taken for an option.
    const args = [...flagsOf({ ...options, url }), '--', ...words.filter(isDefined)];
    try {
      return await capture(() => command.parseAsync(args, { from: 'user' }));
    } catch (error) {
      throw error instanceof CommanderError ? new InvalidInput(error.message.replace(/^error: /, '')) : error;
    } finally {
      // Commands such as `check` put their verdict in the exit code, which must not become that of the MCP server.
      process.exitCode = 0;
    }
  };
}

export function subcommand(parent: Command, name: string): Command {
  return parent.commands.find((command) => command.name() === name) as Command;
}

export const NAME = z.string().min(1).describe('Any unambiguous end of its name, such as customers.email');
export const PLACE = {
  namespace: z.string().optional().describe('Look for names only here'),
  kind: z.enum(['dataset', 'column', 'job']).optional().describe('Look only for this kind of asset'),
};
