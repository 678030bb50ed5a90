// Keeps the screen in step with the change feed.
import { createClient } from 'graphql-ws';
import { useEffect, useState } from 'react';
import { authorization } from '../session/credential';
import { ChangesDocument, LatestCursorDocument } from './generated';
import { checkCredential, refresh } from './queries';
import { ENDPOINT, request } from './request';

/** While it is `starting` there is no cursor yet, and what is read then could miss a change. */
export type LiveStatus = 'starting' | 'connecting' | 'live' | 'offline';

const QUIET_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 3000;

const sleep = (milliseconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function visible(): Promise<void> {
  if (document.hidden) {
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
  }
}

/**
 * One commit can hold a million changes, and the first says enough. So this hears one, skips to the newest cursor, reads
 * the screen again, and subscribes after that cursor. Nothing can fall between the read and the subscription.
 */
async function follow(signal: AbortSignal, report: (status: LiveStatus) => void): Promise<void> {
  let isConnected = false;
  const client = createClient({
    url: ENDPOINT.href.replace(/^http/, 'ws'),
    connectionParams: authorization,
    retryAttempts: 0,
    lazyCloseTimeout: 60_000,
    // Proxies close a socket that is silent.
    keepAlive: 20_000,
    on: {
      connected() {
        isConnected = true;
        report('live');
      },
      closed() {
        isConnected = false;
      },
    },
  });
  signal.addEventListener('abort', () => void Promise.resolve(client.dispose()).catch(() => {}));
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    try {
      const { latestCursor: after } = await request(LatestCursorDocument, {});
      const began = performance.now();
      report(isConnected ? 'live' : 'connecting');
      if (!isFirst) await refresh();
      // Under a steady stream of changes, a costly view must leave the server at least half of its time.
      const rested = sleep(Math.max(performance.now() - began, QUIET_MILLISECONDS));
      if (signal.aborted) return;
      const changes = client.iterate({ query: String(ChangesDocument), variables: { after } });
      await changes.next();
      await changes.return?.();
      await rested;
      await visible();
    } catch {
      if (signal.aborted) return;
      report('offline');
      checkCredential();
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

export function useLiveChanges(): LiveStatus {
  const [status, setStatus] = useState<LiveStatus>('starting');
  useEffect(() => {
    const controller = new AbortController();
    void follow(controller.signal, setStatus);
    return () => controller.abort();
  }, []);
  return status;
}
