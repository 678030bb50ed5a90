import { execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { freePort } from '../../src/store/neo4j/embedded/free-port.js';
import { spawnTethered } from '../../src/store/neo4j/embedded/tethered-process.js';
import { unprivilegedAccount } from './postgres.js';

/** A throwaway MariaDB on loopback. `run` runs statements as its root. */
export async function startMariadb(certificate?) {
  const account = unprivilegedAccount();
  const folder = mkdtempSync(join(tmpdir(), 'headwater-mariadb-'));
  const [port, socketPath] = [await freePort(), join(folder, 'socket')];
  // Debian keeps the server where only root's PATH looks.
  const options = { cwd: folder, env: { PATH: `${process.env.PATH}${delimiter}/usr/sbin` }, ...account };
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, '--innodb-log-file-size=4M'];

  let server;
  let root;
  async function stop() {
    root?.destroy();
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    if (account) chownSync(folder, account.uid, account.gid);
    const install = [...common, '--skip-test-db', '--skip-name-resolve', '--auth-root-authentication-method=normal'];
    execFileSync('mariadb-install-db', install, options);
    const tls = certificate ? [`--ssl-cert=${certificate.cert}`, `--ssl-key=${certificate.key}`] : ['--skip-ssl'];
    const listen = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socketPath}`, '--skip-name-resolve'];
    await new Promise((resolve, reject) => {
      server = spawnTethered('mariadbd', [...common, ...listen, ...tls], {
        ...options,
        onLine: (line) => line.includes('ready for connections') && resolve(undefined),
      });
      server.ended.then(() => reject(new Error(`MariaDB ended:\n${server.output()}`)), reject);
    });
    root = await createConnection({ socketPath, user: 'root', multipleStatements: true });
    await root.query("DROP USER IF EXISTS root@'127.0.0.1', root@'::1'");
  } catch (error) {
    await stop();
    throw error;
  }
  return { port, socketPath, stop, run: (sql) => root.query(sql) };
}
