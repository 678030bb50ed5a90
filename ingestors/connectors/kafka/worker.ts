// The thread that talks to Kafka. Its heartbeats go on while the server is busy, and the server outlives whatever the
// library throws from a socket's callback.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { required } from '../../../src/base/collections.js';
import { explain } from './errors.js';
import type { SessionOptions, WorkerCommand, WorkerEvent } from './protocol.js';
import { Session } from './session.js';

const LEAVING_MILLISECONDS = 3000;

const port = required(parentPort, 'the server');
const awaited: Record<WorkerCommand, (() => void)[]> = { stored: [], stop: [] };
port.on('message', (command: WorkerCommand) => awaited[command].shift()?.());

function next(command: WorkerCommand): Promise<void> {
  return new Promise((resolve) => awaited[command].push(resolve));
}

function send(event: WorkerEvent): void {
  port.postMessage(event);
}

const session = new Session(workerData as SessionOptions, {
  send,
  store(messages) {
    send({ type: 'messages', messages });
    return next('stored');
  },
});
const crash = new Promise((_, reject) => process.on('uncaughtException', reject));
await Promise.race([session.run(), crash, next('stop')]).catch((error: unknown) =>
  send({ type: 'failed', reason: explain(error) }),
);
await Promise.race([session.leave().catch(() => undefined), sleep(LEAVING_MILLISECONDS)]);
// In a thread, this ends only the thread, with all its sockets and timers.
process.exit();
