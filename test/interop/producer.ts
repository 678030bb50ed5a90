import { execFile } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { installTools } from './tools/install.js';

/** Runs real producers in a scratch folder that is also their home, so that none of the user's settings reach them. */
export function useProducers() {
  const producers = {
    home: '',
    pythonBin: '',
    javaClassPath: '',
    environment: () => ({
      PATH: producers.pythonBin + delimiter + process.env.PATH,
      HOME: producers.home,
      LC_ALL: 'C.UTF-8',
      DO_NOT_TRACK: '1',
      DBT_SEND_ANONYMOUS_USAGE_STATS: 'false',
    }),
    run(program, args, settings = {}) {
      const env = { ...producers.environment(), ...settings };
      return new Promise((resolve, reject) => {
        execFile(program, args, { cwd: producers.home, env, timeout: 150_000 }, (error, stdout) =>
          error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
        );
      });
    },
  };
  beforeAll(() => {
    Object.assign(producers, installTools(), { home: mkdtempSync(join(tmpdir(), 'headwater-producer-')) });
  }, 600_000);
  afterAll(() => rmSync(producers.home, { recursive: true, force: true }));
  return producers;
}

/** The requests that the server in this process answered during `action`. Some producers only log a refusal. */
export async function requestsDuring(action) {
  const requests: object[] = [];
  const record = ({ request, response }: any) => {
    requests.push({ path: request.url, encoding: request.headers['content-encoding'], status: response.statusCode });
  };
  subscribe('http.server.response.finish', record);
  try {
    await action();
  } finally {
    unsubscribe('http.server.response.finish', record);
  }
  return requests;
}
