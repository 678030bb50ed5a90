// Verifies one proof. A failure is thrown, and reaches the thread that started this one as an error.
import type { KeyObject } from 'node:crypto';
import { parentPort, workerData } from 'node:worker_threads';
import { verifyProof } from '../../verifier/verify.js';

const { envelope, publicKey } = workerData as { envelope: unknown; publicKey: KeyObject };
verifyProof(envelope, [publicKey]);
parentPort?.postMessage('verified', []);
