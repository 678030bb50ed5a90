import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import neo4j, { Neo4jError } from 'neo4j-driver';
import { messageOf, SetupError } from '../../../base/errors.js';
import { packagePath } from '../../../base/package-root.js';
import { Disk } from './disk.js';
import { ensureDistribution, NEO4J_VERSION } from './distribution.js';
import { type FolderLock, tryLockFolder } from './folder-lock.js';
import { freePort } from './free-port.js';
import { memorySettings } from './memory.js';
import { ensurePassword, passwordFile } from './password.js';
import { recordProcess, stopPredecessor } from './predecessor.js';
import { spawnServer, startFailure, waitUntilStarted, writeConfiguration } from './server.js';
import type { TetheredProcess } from './tethered-process.js';

export { defaultDataDir } from './folders.js';

export interface EmbeddedOptions {
  dataDir: string;
  /** Takes lines of progress, for the operator. */
  report: (message: string) => void;
  /** More lines for neo4j.conf. */
  settings?: string[];
}

export interface EmbeddedNeo4j {
  connection: { uri: string; username: string; password: string; database: string };
  /** Kills Neo4j, which is then started again as it is whenever it dies. */
  restart(): void;
  /** Resolves once Neo4j has ended and the data folder is free. May be called more than once. */
  stop(): Promise<void>;
}

const LONGEST_PAUSE_SECONDS = 30;

/** Keeps Neo4j Community running as a child process on `dataDir`, and resolves once it takes queries. */
export async function startEmbeddedNeo4j({ dataDir, report, settings = [] }: EmbeddedOptions): Promise<EmbeddedNeo4j> {
  const memory = memorySettings();
  let lock: FolderLock | undefined;
  let server: TetheredProcess | undefined;
  let supervising: Promise<void> | undefined;
  let disk: Disk | undefined;
  let isUp = false;
  const stopping = new AbortController();
  const stop = async (): Promise<void> => {
    stopping.abort();
    await server?.stop();
    await supervising;
    await lock?.release();
  };
  const restart = (): void => {
    if (!isUp) return;
    isUp = false;
    disk?.noteIfFull();
    // Asked to stop on a full disk, Neo4j would try for ever to write. Its log has all that was committed.
    server?.kill();
  };

  try {
    await mkdir(join(dataDir, 'neo4j'), { recursive: true, mode: 0o700 });
    const home = await realpath(join(dataDir, 'neo4j'));
    lock = await claim(home, dataDir);
    disk = new Disk(home);
    disk.requireRoom();
    const distribution = await ensureDistribution(report);
    await stopPredecessor(home, report);

    report(`Starting Neo4j ${NEO4J_VERSION} on ${dataDir}`);
    const port = await freePort();
    await writeConfiguration(home, port, memory, settings);
    const password = await ensurePassword(distribution, home);
    const connection = { uri: `bolt://127.0.0.1:${port}`, username: 'neo4j', password, database: 'neo4j' };
    const launch = async (): Promise<TetheredProcess> => {
      disk?.requireRoom();
      const started = await spawnServer(distribution, home, memory, disk?.overrides);
      server = started;
      try {
        stopping.signal.throwIfAborted();
        await recordProcess(home, started.pid);
        await waitUntilStarted(started, home, report, () => disk?.requireRoom());
        await verify(connection, home);
        await disk?.recovered();
      } catch (error) {
        started.kill();
        await started.ended;
        throw error;
      }
      isUp = true;
      void started.ended.then(() => (isUp = false));
      return started;
    };
    supervising = supervise(await launch(), launch, report, stopping.signal);
    return { connection, restart, stop };
  } catch (error) {
    await stop();
    // A full disk, a read-only folder and the like are the operator's to put right.
    const isSystemError = typeof (error as NodeJS.ErrnoException).syscall === 'string';
    throw isSystemError ? new SetupError(`Cannot set up the embedded Neo4j: ${messageOf(error)}`) : error;
  }
}

/** Restarts Neo4j whenever it ends, and never gives up, since a cause such as a full disk may be mended any time. */
async function supervise(
  first: TetheredProcess,
  launch: () => Promise<TetheredProcess>,
  report: EmbeddedOptions['report'],
  signal: AbortSignal,
): Promise<void> {
  await first.ended;
  for (let failures = 0; !signal.aborted; ) {
    if (failures === 0) report('The embedded Neo4j has ended. Starting it again');
    try {
      const { ended } = await launch();
      report('The embedded Neo4j is back');
      failures = 0;
      await ended;
    } catch (error) {
      if (!signal.aborted) report(messageOf(error));
      const seconds = Math.min(2 ** failures++, LONGEST_PAUSE_SECONDS);
      await sleep(seconds * 1000, undefined, { signal }).catch(() => undefined);
    }
  }
}

async function claim(home: string, dataDir: string): Promise<FolderLock> {
  const holderFile = join(home, 'headwater.pid');
  const lock = await tryLockFolder(home);
  if (!lock) {
    const holder = await readFile(holderFile, 'utf8').catch(() => 'unknown');
    throw new SetupError(
      `Another Headwater (process ${holder.trim()}) is using the data folder ${dataDir}. ` +
        'Stop it, or give this one another folder with --data-dir.',
    );
  }
  // The file only serves the message above, so a failure to write it is ignored.
  await writeFile(holderFile, `${process.pid}\n`).catch(() => undefined);
  return lock;
}

/** Neo4j says that it has started even if the database failed to open. */
async function verify({ uri, username, password, database }: EmbeddedNeo4j['connection'], home: string): Promise<void> {
  const driver = neo4j.driver(uri, neo4j.auth.basic(username, password), { telemetryDisabled: true });
  const session = driver.session({ database });
  try {
    await session.run(await readFile(packagePath('cypher/store/neo4j/embedded/probe.cypher'), 'utf8'));
  } catch (error) {
    if (error instanceof Neo4jError && error.code === 'Neo.ClientError.Security.Unauthorized') {
      throw new SetupError(`The embedded Neo4j refused the password in ${passwordFile(home)}. Put the right one back.`);
    }
    throw await startFailure(
      `The embedded Neo4j cannot open its database: ${messageOf(error)}`,
      join(home, 'logs', 'debug.log'),
    );
  } finally {
    await driver.close();
  }
}
