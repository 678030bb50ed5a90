import { randomUUID } from 'node:crypto';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { InvalidInput, messageOf, SetupError, Unavailable } from '../base/errors.js';
import { retry, TryAgain } from '../base/retry.js';
import { retryAfterSeconds } from '../base/retry-after.js';
import { count } from '../base/text.js';
import { baseUrl } from './address.js';
import type { Connection } from './answers.js';
import type { Operation, Result, Variables } from './operations.js';

export interface ClientOptions {
  url: string;
  apiKey?: string | undefined;
  /** Called before each wait for another attempt. */
  onRetry?: ((reason: string, seconds: number) => void) | undefined;
  /** How many times a request is made before it is given up. */
  attempts?: number | undefined;
  /** How long each attempt waits for its answer. */
  timeoutSeconds?: number | undefined;
  /** Also tries again when the server is away or failing. Only for requests that are safe to repeat. */
  retriesFailures?: boolean;
}

export interface RequestOptions {
  gzipped?: boolean;
  /** How long the server may take to apply events before it acknowledges them as pending. */
  waitSeconds?: number;
  /** Waits for the answer however long it takes, as a rebuild or a large mutation needs. */
  noTimeout?: boolean;
}

export interface Reply {
  status: number;
  body: Record<string, unknown>;
}

/** Nothing answers at the server's address. */
export class Unreachable extends Unavailable {}

const TIMEOUT_SECONDS = 600;
const MAX_ATTEMPTS = 8;

const BUSY = new Set([429, 503]);
const FAILING = new Set([500, 502, 504]);
const TOO_LARGE = 413;

/** Talks to one server. It uses node:http, since fetch gives up after five minutes and refuses some ports. */
export class Client {
  readonly url: string;
  readonly headers: Record<string, string>;

  constructor(private readonly options: ClientOptions) {
    const key = options.apiKey?.trim();
    if (key && /[^ -~]/.test(key)) throw new InvalidInput('HEADWATER_API_KEY may hold only printable ASCII.');
    this.url = baseUrl(options.url);
    this.headers = key ? { authorization: `Bearer ${key}` } : {};
  }

  graphql<Text extends Operation>(
    text: Text,
    variables?: Variables<Text>,
    options?: RequestOptions,
  ): Promise<Result<Text>> {
    return this.untypedGraphql(text, variables, options);
  }

  /** For an operation that is not known until run time. */
  async untypedGraphql<Data>(query: string, variables: object = {}, options: RequestOptions = {}): Promise<Data> {
    const reply = await this.post('/graphql', JSON.stringify({ query, variables }), options);
    const { data, errors } = reply.body as { data?: Data; errors?: { message: string }[] };
    if (reply.status === 401) throw this.unexpected(reply);
    if (errors?.length) throw new InvalidInput([...new Set(errors.map((error) => error.message))].join('\n'));
    if (!data) throw this.unexpected(reply);
    return data;
  }

  /** Posts JSON, and tries again while the server says that it is busy. */
  post(path: string, body: string | Buffer, options: RequestOptions = {}): Promise<Reply> {
    const { attempts = MAX_ATTEMPTS, retriesFailures, onRetry } = this.options;
    // The server applies a mutation once, however many attempts carry this key.
    const key = randomUUID();
    return retry({ attempts, stepSeconds: 1, onRetry }, async (attempt) => {
      const { response, content } = await this.send(path, body, key, options).catch((error: unknown) => {
        throw retriesFailures ? new TryAgain(messageOf(error), { error }) : error;
      });
      const reply = { status: response.statusCode ?? 0, body: parseObject(content) };
      if (!BUSY.has(reply.status) && !(retriesFailures && FAILING.has(reply.status))) return reply;
      const reason = reasonOf(reply) ?? `HTTP ${reply.status}`;
      const message = `The server at ${this.url} is still not ready after ${count(attempt, 'attempt')}: ${reason}`;
      const seconds = retryAfterSeconds(response.headers['retry-after']);
      throw new TryAgain(reason, { error: new Unavailable(message), seconds });
    });
  }

  /** The body of a download, as it arrives. */
  async download(
    path: string,
    parameters: Record<string, string | number | undefined> = {},
  ): Promise<AsyncGenerator<Buffer>> {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(parameters)) if (value !== undefined) query.set(name, String(value));
    const response = await this.open('GET', query.size > 0 ? `${path}?${query.toString()}` : path);
    if (!response.headers['content-disposition']) throw this.refusal(await replyIn(response));
    const { url } = this;
    return (async function* (): AsyncGenerator<Buffer> {
      try {
        yield* response;
      } catch (error) {
        throw connectionFailure(url, error);
      }
    })();
  }

  /** Posts a body of any size, once. */
  async upload(path: string, body: Readable): Promise<Reply['body']> {
    const reply = await replyIn(await this.open('POST', path, body, { 'content-type': 'application/octet-stream' }));
    body.destroy();
    if (reply.status !== 200) throw this.refusal(reply);
    return reply.body;
  }

  /** The error for a reply that the caller has no use for. */
  unexpected(reply: Reply): Error {
    const reason = reasonOf(reply);
    if (reason === undefined) {
      const hint = this.url.endsWith(':5000') ? ' On macOS, AirPlay Receiver often holds port 5000.' : '';
      return new SetupError(`What answers at ${this.url} does not look like Headwater (HTTP ${reply.status}).${hint}`);
    }
    const hint = reply.status === 401 || reply.status === 403 ? '\nCheck HEADWATER_API_KEY.' : '';
    return new SetupError(`The server at ${this.url} answered HTTP ${reply.status}: ${reason}${hint}`);
  }

  private refusal(reply: Reply): Error {
    const reason = [400, 404, 409].includes(reply.status) ? reasonOf(reply) : undefined;
    return reason === undefined ? this.unexpected(reply) : new InvalidInput(reason);
  }

  private async send(
    path: string,
    body: string | Buffer,
    key: string,
    { gzipped, noTimeout, waitSeconds }: RequestOptions,
  ): Promise<{ response: IncomingMessage; content: string }> {
    const { timeoutSeconds = TIMEOUT_SECONDS } = this.options;
    const signal = noTimeout ? undefined : AbortSignal.timeout(timeoutSeconds * 1000);
    const headers = {
      'content-type': 'application/json',
      'idempotency-key': key,
      ...(gzipped && { 'content-encoding': 'gzip' }),
      ...(waitSeconds && { prefer: `wait=${waitSeconds}` }),
    };
    try {
      const response = await this.open('POST', path, body, headers, signal);
      return { response, content: await text(response) };
    } catch (error) {
      if (signal?.aborted) {
        throw new Unavailable(`${this.url} did not answer within ${count(timeoutSeconds, 'second')}.`);
      }
      throw error instanceof Unavailable ? error : connectionFailure(this.url, error);
    }
  }

  private open(
    method: string,
    path: string,
    body?: string | Buffer | Readable,
    headers: object = {},
    signal?: AbortSignal,
  ): Promise<IncomingMessage> {
    const request = this.url.startsWith('https:') ? httpsRequest : httpRequest;
    // Each request gets a new connection, since a pooled one may have been closed while a slow input was being read.
    // Without keep-alive, a server that refuses a body unread would close the connection before its refusal arrives.
    const options = {
      method,
      headers: { ...this.headers, ...headers, connection: 'keep-alive' },
      signal,
      agent: false,
    };
    return new Promise((resolve, reject) => {
      const sent = request(this.url + path, options, (response) => resolve(response.on('end', () => sent.destroy())));
      sent.on('error', (error) => reject(connectionFailure(this.url, error)));
      if (body instanceof Readable) body.on('error', (error) => sent.destroy(error)).pipe(sent);
      else sent.end(body);
    });
  }
}

async function replyIn(response: IncomingMessage): Promise<Reply> {
  return { status: response.statusCode ?? 0, body: parseObject(await text(response)) };
}

/** Every item of a Relay connection. */
export async function allNodes<Node>(readPage: (after: string | null) => Promise<Connection<Node>>): Promise<Node[]> {
  let page = await readPage(null);
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) {
    page = await readPage(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}

/** Why the server refused a request, if it says. */
export function reasonOf({ status, body }: Reply): string | undefined {
  const { error, errors } = body as { error?: unknown; errors?: { message?: unknown }[] };
  const reason = error ?? errors?.[0]?.message;
  if (typeof reason === 'string') return reason;
  return status === TOO_LARGE ? 'it is too large for the server, or for a proxy before it' : undefined;
}

function connectionFailure(url: string, error: unknown): Error {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return new Unreachable(`No server is listening at ${url}.`);
  if (code === 'ECONNRESET' || code === 'EPIPE') return new Unavailable(`The connection to ${url} was lost.`);
  return new Unreachable(`Cannot reach ${url}: ${messageOf(error).trim()}`);
}

function parseObject(content: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(content));
  } catch {
    return {};
  }
}
