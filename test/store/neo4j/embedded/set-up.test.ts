// Shell scripts on a PATH of their own play Java, Maven and the package manager.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { NEO4J_VERSION } from '../../../../src/store/neo4j/embedded/distribution.js';
import { processesNaming, scratch, startOwner, until } from './harness.js';

const java = (version: string) => `echo 'openjdk version "${version}"' >&2; [ "$1" = -version ]`;
const DISTRIBUTION = `neo4j-${NEO4J_VERSION}`;

function machineWith(programs: Record<string, string>) {
  const root = mkdtempSync(join(scratch, 'machine '));
  const [bin, cache] = [join(root, 'bin'), join(root, 'cache')];
  mkdirSync(bin);
  const install = (name: string, script: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
  for (const [name, script] of Object.entries({ sleep: 'exec sleep "$1"', ...programs })) install(name, script);
  const start = (env = {}, folder = 'data') =>
    startOwner(join(root, folder), { PATH: bin, JAVA_HOME: '', HEADWATER_CACHE_DIR: cache, ...env });
  const cached = () => readdirSync(cache).filter((name) => name !== '.lock');
  return { root, cache, cached, install, start };
}

test('without Java and Maven, gives the command that installs both and names the other ways', async () => {
  const refusal = await machineWith({ dnf: '' }).start().next('refusal');
  expect(refusal).toContain('dnf install -y java-21-openjdk-headless maven');
  expect(refusal).toMatch(/NEO4J_URI[^]*docker compose up/);
});

test.each([
  ['1.8.0_412', 'has Java 8'],
  ['11.0.2', 'has Java 11'],
])('refuses Java %s', async (version, message) => {
  const machine = machineWith({ java: java(version), mvn: '' });
  expect(await machine.start().next('refusal')).toContain(`needs Java 17 or newer, and the PATH ${message}`);
});

test.each([
  ['-XX:+NoSuchOption', "Unrecognized VM option 'NoSuchOption'"],
  ['-Xmx1k', 'Too small maximum heap'],
])('shows why the real Java refuses %s, and suggests no install', async (options, reason) => {
  const refusal = await startOwner(join(scratch, 'refused'), { JAVA_TOOL_OPTIONS: options }).next('refusal');
  expect(refusal).toContain(reason);
  expect(refusal).not.toContain('To install');
});

test('takes Java from JAVA_HOME before the PATH', async () => {
  const old = machineWith({ java: java('11.0.2') });
  const machine = machineWith({ java: java('21.0.1'), mvn: '' });
  expect(await machine.start({ JAVA_HOME: old.root }).next('refusal')).toContain(`JAVA_HOME (${old.root}) has Java 11`);
});

test('needs no Maven once Neo4j is cached', async () => {
  const machine = machineWith({ java: java('21') });
  expect(await machine.start().next('refusal')).toContain('Maven is needed once');
  mkdirSync(join(machine.cache, DISTRIBUTION), { recursive: true });
  expect(await machine.start().next('report')).toContain('Starting Neo4j');
});

test('shows why Maven failed, and caches nothing', async () => {
  const machine = machineWith({ java: java('21'), mvn: 'mkdir lib; echo "[ERROR] No route to host"; exit 1' });
  expect(await machine.start().next('refusal')).toContain('No route to host');
  expect(machine.cached()).toEqual([]);
});

test('fetches once when two start together', async () => {
  const mvn = 'echo fetch >> ../../fetches; until [ -e ../../finish ]; do sleep 0.1; done';
  const machine = machineWith({ java: java('21'), mvn });
  const first = machine.start({}, 'first');
  await first.next('report');
  const second = machine.start({}, 'second');
  expect(await second.next('report')).toContain('Waiting for another Headwater');

  writeFileSync(join(machine.root, 'finish'), '');
  await Promise.all([first.closed, second.closed]);
  expect(second.events[1]?.report).toContain('Starting Neo4j');
  expect(readFileSync(join(machine.root, 'fetches'), 'utf8')).toBe('fetch\n');
});

test('ends a fetch that was interrupted, and begins it again', async () => {
  const machine = machineWith({ java: java('21'), mvn: 'touch half.jar ../../begun; while sleep 0.1; do :; done' });
  const interrupted = machine.start();
  await until(() => existsSync(join(machine.root, 'begun')));
  await interrupted.kill();
  await until(() => processesNaming(machine.root).length === 0);

  machine.install('mvn', 'touch whole.jar');
  await machine.start().closed;
  expect(machine.cached()).toEqual([DISTRIBUTION]);
  expect(readdirSync(join(machine.cache, DISTRIBUTION)).toSorted()).toEqual(['pom.xml', 'whole.jar']);
});

test.each(['lots', '4', '0g', '1g -Dx=y'])('refuses the heap size %j', async (size) => {
  const owner = machineWith({}).start({ HEADWATER_NEO4J_HEAP: size });
  expect(await owner.next('refusal')).toBe(`HEADWATER_NEO4J_HEAP must be a size such as 512m or 4g, not "${size}".`);
});

test('names a data folder that cannot be made', async () => {
  const machine = machineWith({});
  writeFileSync(join(machine.root, 'data'), '');
  expect(await machine.start().next('refusal')).toMatch(/ENOTDIR.*data/);
});
