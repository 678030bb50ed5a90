// One server with its own Neo4j, on a small disk. Mounting that takes root, or sudo.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import { expectNothingLost, Load, ROUNDS, randomFrom, until } from './load.js';
import { serving } from './servers.js';

/** A fault here restarts Neo4j, and takes ten times as long as one among replicas. */
const EMBEDDED_ROUNDS = Math.ceil(ROUNDS / 10);
const disk = mkdtempSync(join(tmpdir(), 'headwater-disk-'));
const asRoot = (...words) => execFileSync('env', process.getuid() === 0 ? words : ['sudo', '-n', ...words]);
let server;

asRoot('mount', '-t', 'tmpfs', '-o', `size=${200 + 20 * EMBEDDED_ROUNDS}m`, 'tmpfs', disk);
afterAll(async () => {
  await server?.process.stop('SIGTERM');
  asRoot('umount', '--lazy', disk);
  rmSync(disk, { recursive: true });
});

function fill(file) {
  for (const size of [2 ** 22, 4096]) {
    expect(() => {
      for (;;) appendFileSync(file, Buffer.alloc(size, 1));
    }).toThrow('ENOSPC');
  }
}

test(
  'nothing is lost when Neo4j or the server is killed, or the disk is full',
  async () => {
    server = await serving(['--data-dir', disk], { HEADWATER_NEO4J_HEAP: '1g', HEADWATER_NEO4J_PAGECACHE: '128m' });
    const [load, random] = [new Load(server.url), randomFrom(200)];
    const neo4j = () => Number.parseInt(readFileSync(join(disk, 'neo4j', 'neo4j.pid'), 'utf8'));

    await load.begin();
    for (let round = 0; round < EMBEDDED_ROUNDS; round++) {
      await sleep(random(500));
      const killed = neo4j();
      process.kill(killed, 'SIGKILL');
      await until(() => neo4j() !== killed);
      await load.progress();

      await sleep(random(500));
      fill(join(disk, 'filler'));
      await load.outage(server.url);
      rmSync(join(disk, 'filler'));
      await load.progress();
    }
    for (let round = 1; round < EMBEDDED_ROUNDS; round++) {
      await sleep(random(500));
      await server.process.stop('SIGKILL');
      await server.start();
      await load.progress();
    }

    // The end of the log as a full disk now and then leaves it, for a later server to find.
    const last = neo4j();
    const stopped = server.process.stop('SIGKILL');
    process.kill(last, 'SIGKILL');
    await stopped;
    await until(() => !existsSync(`/proc/${last}/exe`));
    appendFileSync(join(disk, 'neo4j/data/transactions/neo4j/neostore.transaction.db.0'), Buffer.alloc(300, 0xf5));
    writeFileSync(join(disk, 'neo4j', 'disk-was-full'), '');
    await server.start();
    await load.progress();
    await expectNothingLost(load, server.url, {
      neo4jKilled: EMBEDDED_ROUNDS,
      diskFilled: EMBEDDED_ROUNDS,
      killed: EMBEDDED_ROUNDS,
    });
  },
  600_000 * EMBEDDED_ROUNDS,
);
