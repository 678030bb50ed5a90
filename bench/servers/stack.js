// Headwater from the build and a Neo4j under it, each a process of its own, on a temporary folder.
import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startEmbeddedNeo4j } from '../../dist/src/store/neo4j/embedded/index.js';
import { spawnTethered } from '../../dist/src/store/neo4j/embedded/tethered-process.js';
import { BareCypher } from './bare-cypher.js';
import { Headwater } from './headwater.js';

const THIS_CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const running = new Set();
let interrupted = false;

export class Stack {
  #folder;
  #profile;
  #checkout;
  #settings;
  #neo4j;
  #server;

  /**
   * Runs the build in `checkout`, with `settings` in its environment. With `profile`, a folder and a name, the server leaves
   * a CPU profile there when it stops.
   */
  static async with({ profile, settings, checkout = THIS_CHECKOUT }, use) {
    if (interrupted) throw new Error('The run was interrupted.');
    const stack = new Stack();
    running.add(stack);
    try {
      stack.#folder = await mkdtemp(join(tmpdir(), 'headwater-bench-'));
      stack.#profile = profile;
      stack.#checkout = checkout;
      stack.#settings = settings;
      await stack.#start();
      return await use(stack);
    } finally {
      await stack.#remove();
    }
  }

  static async removeAll() {
    interrupted = true;
    for (const stack of running) await stack.#remove();
  }

  async #start() {
    process.env.HEADWATER_NEO4J_HEAP = '3g';
    this.#neo4j = await startEmbeddedNeo4j({ dataDir: this.#folder, report: (line) => console.error(`  ${line}`) });
    this.bare = new BareCypher(this.#neo4j.connection);
    this.headwater = new Headwater(await this.#serve(this.#neo4j.connection));
  }

  #serve({ uri, username, password, database }) {
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('HEADWATER_'))),
      ...this.#settings,
      HEADWATER_KEY_DIR: join(this.#folder, 'keys'),
      NEO4J_URI: uri,
      NEO4J_USERNAME: username,
      NEO4J_PASSWORD: password,
      NEO4J_DATABASE: database,
    };
    const profiling = this.#profile
      ? ['--cpu-prof', `--cpu-prof-dir=${this.#profile.folder}`, `--cpu-prof-name=${this.#profile.name}.cpuprofile`]
      : [];
    const command = join(this.#checkout, 'bin', 'headwater.js');
    const args = ['--max-old-space-size=512', ...profiling, command, 'serve', '--port', '0'];
    return new Promise((resolve, reject) => {
      const onLine = (line) => {
        const url = /is ready at (\S+)/.exec(line)?.[1];
        if (url) resolve(url);
      };
      const server = spawnTethered(process.execPath, args, { env, onLine });
      void server.ended.then(() => reject(new Error(`The server did not start:\n${server.output()}`)));
      this.#server = server;
    });
  }

  /** The end of what the server printed. */
  get log() {
    return this.#server.output();
  }

  /** Stops the server and Neo4j, and starts both again on the same store. */
  async restart() {
    await this.#stop();
    await this.#start();
  }

  /** Neo4j Community writes a checkpoint on demand only by stopping. Its transaction logs are in another folder. */
  async storeBytes({ restart }) {
    await this.#stop();
    const store = join(this.#folder, 'neo4j', 'data', 'databases', 'neo4j');
    const entries = await Promise.all(
      (await readdir(store, { recursive: true })).map((name) => stat(join(store, name))),
    );
    if (restart) await this.#start();
    return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  }

  async #stop() {
    this.headwater?.close();
    await this.#server?.stop();
    await this.bare?.close();
    await this.#neo4j?.stop();
  }

  async #remove() {
    await this.#stop();
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true });
    running.delete(this);
  }
}
