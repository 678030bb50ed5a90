import { Command } from 'commander';
import { connect } from '../options.js';
import { addServeOptions, type ServeOptions, serve } from '../serve.js';
import { notify } from '../terminal.js';
import { claimFolder, temporaryFolder } from './folder.js';
import { showShop } from './story.js';

export function demoCommand(): Command {
  const command = new Command('demo').description("start a server filled with a shop's warehouse, and show it around");
  return addServeOptions(command).action(demo);
}

async function demo(options: ServeOptions, command: Command): Promise<void> {
  // The shop must never land in a real store, so only a folder named on this command line counts.
  if (process.env.NEO4J_URI) notify('The demo ignores NEO4J_URI, and runs a Neo4j of its own.');
  for (const name of ['NEO4J_URI', 'NEO4J_USERNAME', 'NEO4J_PASSWORD', 'NEO4J_DATABASE']) delete process.env[name];
  const named = command.getOptionValueSource('dataDir') === 'cli' ? options.dataDir : undefined;
  const folder = await (named === undefined ? temporaryFolder() : claimFolder(named));

  const server = await serve({ ...options, dataDir: folder.path, keyDir: undefined, onStopped: folder.release }).catch(
    async (error: unknown) => {
      await folder.release();
      throw error;
    },
  );
  try {
    await showShop(connect({ url: server.url }, process.env.HEADWATER_ADMIN_KEY));
  } catch (error) {
    // After Ctrl-C the server stops while the demo is still asking it, and that is no error.
    if (server.isStopping()) return;
    await server.stop();
    throw error;
  }
}
