// The worker thread of parser.ts. An error ends the thread, and the next request starts another.
import { parentPort } from 'node:worker_threads';
import type { ParserInput } from '../../src/model/facts/sql.js';
import { analyse } from './analyse.js';

const reply = (message: unknown): void => parentPort?.postMessage(message, []);

parentPort?.on('message', (question: ParserInput) => reply(JSON.stringify(analyse(question))));
reply('ready');
