// Stores that release 0.1 really wrote. HEADWATER_RECORD_WITH=FOLDER records a missing one, with the build in that folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { packagePath } from '../../../src/base/package-root.js';
import { dumpStore, loadStore } from '../../promises/store.js';
import { eventually } from '../../support/api.js';
import { governed } from '../../support/governance.js';
import { connection, keyFolders, parsedAt, startServer, stopServers, wipe } from '../../support/server.js';

export const ADMIN_KEY = 'an-admin-key-that-is-long-enough';

/** A key that has signed for one copy of a store will not sign for another that has gone its own way. */
const newKeyDir = () => mkdtempSync(join(keyFolders, 'copy-'));

async function record(folder, fill) {
  const { uri, username, password } = connection();
  const env = { NEO4J_URI: uri, NEO4J_USERNAME: username, NEO4J_PASSWORD: password, HEADWATER_ADMIN_KEY: ADMIN_KEY };
  const args = [join(folder, 'bin', 'headwater.js'), 'serve', '--port', '0', '--key-dir', join(keyFolders, 'release')];
  const release = spawn(process.execPath, args, { env });
  let printed = '';
  for (const stream of [release.stdout, release.stderr]) {
    stream.on('data', (text) => {
      printed += text;
    });
  }
  let noted;
  try {
    noted = await fill(governed(await eventually(() => /http:\/\/[\w.]+:\d+/.exec(printed)?.[0]), ADMIN_KEY));
  } finally {
    release.kill();
    await once(release, 'close');
  }
  return JSON.stringify({ ...JSON.parse(await dumpStore()), noted });
}

/** Loads the store that the release made of `fill`, and gives what `fill` returned then. */
export async function loadReleased(name, fill) {
  const file = packagePath('test/features/erasure/released', `${name}.json.gz`);
  await stopServers();
  // A recorded store has no indexes, and a server makes them only in an empty one.
  await (await startServer()).stop();
  await wipe();
  if (process.env.HEADWATER_RECORD_WITH && !existsSync(file)) {
    writeFileSync(file, gzipSync(await record(process.env.HEADWATER_RECORD_WITH, fill)));
    await wipe();
  }
  const text = gunzipSync(readFileSync(file)).toString();
  await loadStore(text);
  return JSON.parse(text).noted;
}

/** Starts today's server on such a store. */
export async function openReleased(name, fill) {
  await loadReleased(name, fill);
  const { url } = await startServer({ fresh: false, adminKey: ADMIN_KEY, keyDir: newKeyDir() });
  await eventually(async () => (await fetch(`${url}/readyz`)).ok);
  // The upgrade has the release's SQL parsed again, which adds facts.
  await parsedAt(url, ADMIN_KEY);
  return governed(url, ADMIN_KEY);
}

/** Imports an export into an empty store, which takes the place of the one in use. */
export async function reopened(backup) {
  await stopServers();
  const { url } = await startServer({ adminKey: ADMIN_KEY, keyDir: newKeyDir() });
  const headers = { authorization: `Bearer ${ADMIN_KEY}` };
  const response = await fetch(`${url}/api/v1/journal`, { method: 'POST', headers, body: backup });
  if (!response.ok) throw new Error((await response.json()).error);
  return governed(url, ADMIN_KEY);
}
