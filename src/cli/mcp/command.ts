import type { Command } from 'commander';
import { type ConnectionOptions, clientCommand } from '../options.js';

export interface McpOptions extends ConnectionOptions {
  allowWrites?: boolean;
}

export function mcpCommand(): Command {
  return clientCommand('mcp', 'serve tools to an MCP client, over standard input and output')
    .option('--allow-writes', 'also offer tools that change tags and owners, and answer findings')
    .action(async (options: McpOptions, command: Command) => {
      const { serveMcp } = await import('./server.js');
      await serveMcp(options, command.parent?.version() ?? '');
    });
}
