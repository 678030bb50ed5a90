import { unescape as percentDecoded } from 'node:querystring';
import type { z } from 'zod';
import { InvalidInput, messageOf, SetupError, Unavailable } from '../../../src/base/errors.js';
import { parseJson } from '../../../src/base/json.js';
import { retry, TryAgain } from '../../../src/base/retry.js';

type Query = Record<string, string | number>;

/** Marquez failed on one request, as it does on a row that it cannot read back. */
export class MarquezFault extends SetupError {}

const RETRIES = { attempts: 3, stepSeconds: 0.5 };
const TRANSIENT = new Set([429, 502, 503, 504]);
const NOT_FOUND = 404;
const SERVER_ERROR = 500;

/** A path from its segments, which may hold any character. */
export function route(...segments: string[]): string {
  return segments.map(encodeURIComponent).join('/');
}

/** Reads Marquez's REST API, and never writes to it. */
export class MarquezApi {
  /** Without any user or password. */
  readonly url: string;
  private readonly headers: Record<string, string> = {};

  constructor(address: string, apiKey?: string) {
    const text = address.includes('://') ? address.trim() : `http://${address.trim()}`;
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new InvalidInput("Marquez's address must be an http or https URL, such as http://marquez:5000.");
    }
    this.url = url.origin + url.pathname.replace(/(?:\/api\/v1(?:\/lineage)?)?\/*$/, '');
    const key = apiKey?.trim();
    if (key && /[^ -~]/.test(key)) throw new InvalidInput('MARQUEZ_API_KEY may hold only printable ASCII.');
    if (key) this.headers.authorization = `Bearer ${key}`;
    else if (url.username || url.password) {
      this.headers.authorization = `Basic ${Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString('base64')}`;
    }
  }

  async get<T>(path: string, schema: z.ZodType<T>, parameters: Query = {}): Promise<T> {
    const found = await this.find(path, schema, parameters);
    if (found === undefined) throw this.strange(path, `HTTP ${NOT_FOUND}`);
    return found;
  }

  /** Undefined for what Marquez does not have, or has deleted. */
  async find<T>(path: string, schema: z.ZodType<T>, parameters: Query = {}): Promise<T | undefined> {
    const query = new URLSearchParams(
      Object.entries(parameters).map(([name, value]): [string, string] => [name, String(value)]),
    );
    const search = query.size > 0 ? `?${query.toString()}` : '';
    const { status, body } = await this.request(`${this.url}/api/v1/${path}${search}`);
    if (status === NOT_FOUND) return undefined;
    if (status === 401 || status === 403) {
      throw new SetupError(
        `${this.url} answered HTTP ${status}. Put a token in MARQUEZ_API_KEY, or a user and password in the URL.`,
      );
    }
    if (status === SERVER_ERROR) {
      throw new MarquezFault(`Marquez answered HTTP ${status} for /api/v1/${path}. Its log says why.`);
    }
    if (status !== 200) throw this.strange(path, `HTTP ${status}`);
    const { data, error } = schema.safeParse(jsonIn(body));
    if (error) throw this.strange(path, `an unexpected ${error.issues[0]?.path.join('.') || 'body'}`);
    return data;
  }

  private request(url: string): Promise<{ status: number; body: string }> {
    return retry(RETRIES, async () => {
      let reason: string;
      try {
        const response = await fetch(url, { headers: this.headers, redirect: 'manual' });
        const reply = { status: response.status, body: await response.text() };
        if (!TRANSIENT.has(reply.status)) return reply;
        reason = `HTTP ${reply.status}`;
      } catch (error) {
        const { cause = error } = error as Error;
        reason = messageOf(cause) || String((cause as NodeJS.ErrnoException).code);
      }
      throw new TryAgain(reason, { error: new Unavailable(`Cannot reach Marquez at ${this.url}: ${reason}`) });
    });
  }

  private strange(path: string, answer: string): Error {
    return new SetupError(
      `What answers at ${this.url} does not look like Marquez's API: ${answer} for /api/v1/${path}.`,
    );
  }
}

function jsonIn(body: string): unknown {
  try {
    return parseJson(body);
  } catch {
    return undefined;
  }
}
