import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../../base/errors.js';
import { spawnJava } from './java.js';
import type { Memory } from './memory.js';
import type { TetheredProcess } from './tethered-process.js';

const PROGRESS_INTERVAL_MS = 20_000;
const SHOWN_LOG_LINES = 8;

export async function writeConfiguration(
  home: string,
  port: number,
  memory: Memory,
  more: readonly string[],
): Promise<void> {
  const configuration = `# Headwater writes this file at every start.
# Bolt on loopback is the only socket.
server.bolt.listen_address=127.0.0.1:${port}
server.http.enabled=false
server.https.enabled=false
dbms.usage_report.enabled=false
server.bolt.telemetry.enabled=false
server.memory.pagecache.size=${memory.pageCache}m
# An empty store then takes 2 MB rather than 516 MB. Community has no use for old transaction logs.
db.tx_log.preallocate=false
db.store.files.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
# Edges are kept by type and direction on every node, so a walk reads only those that it follows.
db.relationship_grouping_threshold=1
# Stopping takes ten seconds otherwise.
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
# Or a statement is planned again for each combination of the lengths of its lists.
internal.cypher.use_parameter_size=false
# Or the search index writes and merges a file for every commit. A search still sees all, since it asks for a refresh.
db.index.fulltext.eventually_consistent_refresh_interval=10s
${more.join('\n')}
`;
  await mkdir(join(home, 'conf'), { recursive: true });
  await writeFile(join(home, 'conf', 'neo4j.conf'), configuration);
}

export async function spawnServer(
  distribution: string,
  home: string,
  memory: Memory,
  overrides: readonly string[] = [],
): Promise<TetheredProcess> {
  // The log tells how the start went, so it must hold this run alone.
  if (existsSync(logFile(home))) await rename(logFile(home), join(home, 'logs', 'neo4j.previous.log'));
  const young = Math.ceil(memory.heap / 24);
  const options = [
    `-Xmx${memory.heap}m`,
    // Growing the old generation takes a full collection each time. So it starts at its two thirds of the heap, whose
    // pages take no memory until they are used. The young one starts small, and grows with the load.
    `-Xms${Math.floor((memory.heap * 2) / 3) + young}m`,
    `-XX:NewSize=${young}m`,
    '-XX:+ExitOnOutOfMemoryError',
    // On a few cores, the default collector's background work takes time from queries.
    '-XX:+UseParallelGC',
    // Or a large transaction grows the survivor spaces to two thirds of the young generation, and is copied among them.
    '-XX:InitialSurvivorRatio=16',
    '-XX:MinSurvivorRatio=16',
    // Inlining less cuts the compiler's work after a start, which takes a core for minutes. Still less slows queries.
    '-XX:MaxInlineLevel=9',
    '-XX:FreqInlineSize=100',
    '-XX:InlineSmallCode=600',
    // A walk reads memory all over, which large pages make quicker.
    ...(process.platform === 'linux' ? ['-XX:+UseTransparentHugePages'] : []),
    ...['java.nio', 'java.io', 'sun.nio.ch'].map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
    'org.neo4j.server.CommunityEntryPoint',
    `--home-dir=${home}`,
    `--config-dir=${join(home, 'conf')}`,
    ...overrides.flatMap((setting) => ['-c', setting]),
  ];
  return spawnJava(distribution, options);
}

/** There is no time limit, since recovering a large store takes long. `check` may end the wait by throwing. */
export async function waitUntilStarted(
  server: TetheredProcess,
  home: string,
  report: (message: string) => void,
  check: () => void,
): Promise<void> {
  const progress = setInterval(() => report(`Neo4j is still starting; see ${logFile(home)}`), PROGRESS_INTERVAL_MS);
  try {
    while (server.isRunning()) {
      if (/INFO +Started\./.test(await readLog(logFile(home)))) return;
      check();
      await sleep(100);
    }
  } finally {
    clearInterval(progress);
  }
  await server.ended;
  throw await startFailure('The embedded Neo4j did not start.', logFile(home), server.output());
}

/** An error that shows the end of a log, less the stack frames and routine lines that would crowd out the cause. */
export async function startFailure(headline: string, log: string, output = ''): Promise<SetupError> {
  const logged = await readLog(log);
  const lines = `${logged}\n${output}`
    .split(/\r?\n/)
    .filter((line) => line.trim() && !/^\s+(at |\.\.\. \d+ )|^\S+ \S+ INFO /.test(line))
    .slice(-SHOWN_LOG_LINES);
  const pointer = logged ? [`The whole log is ${log}`] : [];
  return new SetupError([headline, ...lines.map((line) => `  ${line}`), ...pointer].join('\n'));
}

function logFile(home: string): string {
  return join(home, 'logs', 'neo4j.log');
}

function readLog(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(() => '');
}
