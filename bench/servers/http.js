// A client that takes as little as it can from the cores that it shares with the servers.
import { Agent, request } from 'node:http';

const SILENCE_MS = 600_000;

export class Http {
  // Idle sockets are dropped before a server would drop them under a request.
  #agent = new Agent({ keepAlive: true, timeout: 20_000 });

  constructor(url) {
    this.url = url.replace(/\/$/, '');
  }

  /** `ms` runs to the last byte of the answer. Parsing it is not counted. */
  exchange(method, path, body, more = {}) {
    const headers = {
      ...more,
      'content-type': 'application/json',
      'content-length': body ? Buffer.byteLength(body) : 0,
    };
    return new Promise((resolve, reject) => {
      const began = performance.now();
      const sent = request(this.url + path, { method, headers, agent: this.#agent, timeout: SILENCE_MS }, (answer) => {
        const chunks = [];
        answer.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
        answer.on('end', () => {
          const ms = performance.now() - began;
          resolve({ ms, status: answer.statusCode, text: Buffer.concat(chunks).toString() });
        });
      });
      sent.on('timeout', () => sent.destroy(new Error(`${method} ${path} had no answer.`)));
      sent.on('error', reject).end(body);
    });
  }

  /** Fails unless the status is one of success. */
  async send(method, path, body, headers) {
    const answer = await this.exchange(method, path, body, headers);
    if (answer.status >= 300) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.text.slice(0, 500)}`);
    return answer;
  }

  close() {
    this.#agent.destroy();
  }
}
