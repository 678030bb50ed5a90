// The conformance suite, with its requests dealt out to three replicas on one Neo4j.
import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { roundRobin } from '../faults/proxies.js';
import { envFor, serving } from '../faults/servers.js';
import { connection, keyFolders, wipe } from '../support/server.js';

// Reached through a symbolic link, the runner would take itself for an import and check nothing.
const RUNNER = realpathSync(packagePath('..', 'shared', 'conformance', 'run.mjs'));

test('three replicas behind a round-robin proxy conform', async () => {
  await wipe();
  const replica = () => serving(['--key-dir', keyFolders], envFor(connection()));
  const replicas = [await replica(), ...(await Promise.all([replica(), replica()]))];
  const url = await roundRobin(replicas.map(({ port }) => port));
  const [error, report] = await new Promise((resolve) =>
    execFile(process.execPath, [RUNNER, url], (...outcome) => resolve(outcome)),
  );
  process.stderr.write(report);
  expect([error, report]).toEqual([null, expect.stringMatching(/\b[1-9]\d+ passed, 0 failed/)]);
}, 600_000);
