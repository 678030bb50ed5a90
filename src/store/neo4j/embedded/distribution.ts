import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../../base/errors.js';
import { type FolderLock, tryLockFolder } from './folder-lock.js';
import { cacheDir } from './folders.js';
import { javaEnvironment } from './java.js';
import { OTHER_WAYS, requireTools } from './prerequisites.js';
import { spawnTethered } from './tethered-process.js';

export const NEO4J_VERSION = '5.26.30';
const PARTIAL_PREFIX = 'neo4j-partial-';
const PROGRESS_INTERVAL_MS = 3000;

// Neo4j is GPL-3.0, so it is fetched on the user's machine and never shipped with Headwater.
const POM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>headwater</groupId>
  <artifactId>embedded-neo4j</artifactId>
  <version>${NEO4J_VERSION}</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>${NEO4J_VERSION}</version>
    </dependency>
  </dependencies>
</project>
`;

const MAVEN_ARGUMENTS = [
  '--batch-mode',
  '--strict-checksums',
  // Maven would otherwise repeat an earlier failure from memory for a day.
  '--update-snapshots',
  'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies',
  '-DincludeScope=runtime',
  '-DoutputDirectory=lib',
  // Two groups may publish jars of the same name.
  '-Dmdep.prependGroupId=true',
];

type ReportProgress = (message: string) => void;

/** The folder whose `lib` holds Neo4j's jars, fetched if need be. It exists only once it is complete. */
export async function ensureDistribution(report: ReportProgress): Promise<string> {
  const cache = cacheDir();
  const distribution = join(cache, `neo4j-${NEO4J_VERSION}`);
  const cached = existsSync(distribution);
  await requireTools(cached ? ['Java'] : ['Java', 'Maven']);
  if (cached) return distribution;

  await mkdir(cache, { recursive: true });
  const lock = await waitForLock(cache, report);
  try {
    if (existsSync(distribution)) return distribution;
    report(`Fetching Neo4j ${NEO4J_VERSION} Community (about 125 MB, once) into ${cache}`);
    await removePartials(cache);
    const partial = join(cache, PARTIAL_PREFIX + randomUUID());
    await fetchInto(partial, report);
    await rename(partial, distribution);
    return distribution;
  } finally {
    await removePartials(cache).finally(() => lock.release());
  }
}

async function waitForLock(cache: string, report: ReportProgress): Promise<FolderLock> {
  let lock = await tryLockFolder(cache);
  if (!lock) report('Waiting for another Headwater, which is fetching Neo4j');
  while (!lock) {
    await sleep(250);
    lock = await tryLockFolder(cache);
  }
  return lock;
}

async function removePartials(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    if (name.startsWith(PARTIAL_PREFIX)) await rm(join(cache, name), { recursive: true, force: true, maxRetries: 5 });
  }
}

async function fetchInto(folder: string, report: ReportProgress): Promise<void> {
  await mkdir(folder);
  await writeFile(join(folder, 'pom.xml'), POM);
  let downloads = 0;
  const errors: string[] = [];
  const maven = spawnTethered('mvn', MAVEN_ARGUMENTS, {
    cwd: folder,
    env: javaEnvironment(),
    // On Windows, `mvn` is a batch file.
    shell: process.platform === 'win32',
    onLine(line) {
      if (line.includes('Downloaded from')) downloads += 1;
      if (line.includes('[ERROR]')) errors.push(line);
    },
  });
  const progress = setInterval(() => report(`Fetching Neo4j: ${downloads} files downloaded`), PROGRESS_INTERVAL_MS);
  const succeeded = await maven.ended;
  clearInterval(progress);
  if (succeeded) return;

  throw new SetupError(
    `Maven could not fetch Neo4j ${NEO4J_VERSION}:\n${errors[0] ?? maven.output()}\n` +
      `Maven takes its proxy and mirror from ~/.m2/settings.xml.\n\n${OTHER_WAYS}`,
  );
}
