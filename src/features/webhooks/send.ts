import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Webhook as Signature } from 'standardwebhooks';
import { messageOf } from '../../base/errors.js';
import { retryAfterSeconds } from '../../base/retry-after.js';
import { type Micros, now } from '../../base/time.js';
import { guardedLookup, problemWithUrl } from './destinations.js';
import type { Message } from './messages.js';
import type { WebhookSettings } from './store.js';

export const TIMEOUT_MILLISECONDS = 15_000;

/** One attempt to deliver one message. */
export interface Attempt {
  id: string;
  at: Micros;
  changes: number;
  delivered: boolean;
  status?: number;
  error?: string;
  milliseconds: number;
  /** The wait that the receiver asked for in its Retry-After header. */
  retryAfterSeconds?: number;
}

function post(
  { url, secret }: WebhookSettings,
  { id, type, body }: Message,
  allowsPrivate: boolean,
): Promise<IncomingMessage> {
  const problem = problemWithUrl(url, allowsPrivate);
  if (problem) return Promise.reject(new Error(problem));
  const sent = new Date();
  const headers = {
    'content-type': type,
    'user-agent': 'Headwater',
    'webhook-id': id,
    'webhook-timestamp': Math.floor(sent.getTime() / 1000),
    'webhook-signature': new Signature(secret).sign(id, sent, body),
  };
  const target = new URL(url);
  const options = { method: 'POST', headers, agent: false, lookup: guardedLookup(allowsPrivate) };
  return new Promise((resolve, reject) => {
    const request = (target.protocol === 'https:' ? httpsRequest : httpRequest)(target, options, resolve);
    const late = new Error(`No answer within ${TIMEOUT_MILLISECONDS / 1000} seconds.`);
    const deadline = setTimeout(() => request.destroy(late), TIMEOUT_MILLISECONDS);
    request
      .on('error', reject)
      .on('close', () => clearTimeout(deadline))
      .end(body);
  });
}

/** Posts a message. It never throws, follows no redirect, and reads only the status and headers of the answer. */
export async function send(settings: WebhookSettings, message: Message, allowsPrivate: boolean): Promise<Attempt> {
  const at = now();
  const outcome = await post(settings, message, allowsPrivate).then(
    (response) => {
      response.destroy();
      const { statusCode: status = 0, headers } = response;
      const error = status >= 300 && status < 400 ? 'Redirects are not followed.' : undefined;
      const delivered = status >= 200 && status < 300;
      return { delivered, status, error, retryAfterSeconds: retryAfterSeconds(headers['retry-after']) };
    },
    (error: NodeJS.ErrnoException) => ({ delivered: false, error: messageOf(error) || error.code }),
  );
  return { id: message.id, at, changes: message.changes, milliseconds: (now() - at) / 1000, ...outcome };
}
