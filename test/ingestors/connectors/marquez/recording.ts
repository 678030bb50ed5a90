// Stands between the import and Marquez. With MARQUEZ_URL it asks the real one, which must be empty at the start, and
// with MARQUEZ_RECORD=1 also keeps the replies. Otherwise it plays them back.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { afterAll, beforeAll } from '@jest/globals';
import { packagePath } from '../../../../src/base/package-root.js';

const FILE = packagePath('test/ingestors/connectors/marquez/replies.json.br');

export function useMarquez({ MARQUEZ_URL: real, MARQUEZ_RECORD: isRecording } = process.env) {
  /** By the number of changes made so far, and the path. */
  const replies = real ? {} : JSON.parse(brotliDecompressSync(readFileSync(FILE)).toString());
  let changes = 0;

  async function answer(path) {
    const instead = await marquez.intercept?.(decodeURIComponent(path));
    if (instead) return instead;
    const key = `${changes} ${path}`;
    if (real) {
      const response = await fetch(real + path);
      replies[key] = [response.status, await response.text()];
    }
    if (!replies[key]) {
      throw new Error(`No reply was recorded for ${key}. docs/guides/move-from-marquez.md says how to record again.`);
    }
    return replies[key];
  }

  const server = createServer((request, response) => {
    void answer(request.url)
      .then(([status, body]) => response.writeHead(status).end(body))
      .catch((error) => {
        console.error(error);
        response.writeHead(418).end();
      });
  });

  const marquez = {
    url: '',
    /** Hears of each request first, and may answer it. */
    intercept: undefined,
    /** Makes requests, each [method, path, body, status], that change Marquez. */
    async change(requests) {
      changes++;
      for (const [method, path, body, failure] of real ? requests : []) {
        const headers = { 'content-type': 'application/json' };
        const response = await fetch(`${real}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
        const text = await response.text();
        if (!response.ok && response.status !== failure) {
          throw new Error(`${method} ${path}: ${response.status} ${text}`);
        }
      }
    },
  };

  beforeAll(async () => {
    if (real && (await (await fetch(`${real}/api/v1/events/lineage?limit=0`)).json()).totalCount !== 0) {
      throw new Error('The Marquez at MARQUEZ_URL must be empty, since these tests write to it.');
    }
    await once(server.listen(0, '127.0.0.1'), 'listening');
    marquez.url = `http://127.0.0.1:${server.address().port}`;
  });

  afterAll(() => {
    server.close().closeAllConnections();
    const params = { [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS };
    if (real && isRecording) writeFileSync(FILE, brotliCompressSync(JSON.stringify(replies), { params }));
  });
  return marquez;
}
