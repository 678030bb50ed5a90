// Serves the web console: one page and its files. All that it shows comes from /graphql.
import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { messageOf } from '../../base/errors.js';
import { packagePath } from '../../base/package-root.js';
import type { Authenticator } from '../access/authenticator.js';
import type { SignIn } from '../access/oidc.js';
import { escapeAttribute } from './explorer.js';

const TYPES: Readonly<Record<string, string>> = {
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

interface PageSettings {
  oidc?: SignIn;
  oidcError?: string;
}

/** An issuer that is down must not keep out those who have a key. */
async function settingsOf(gate: Authenticator): Promise<PageSettings> {
  try {
    return { oidc: await gate.oidc?.signIn() };
  } catch (error) {
    return { oidcError: `Cannot use the OIDC issuer: ${messageOf(error)}.` };
  }
}

function policyFor({ oidc }: PageSettings): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    `connect-src 'self'${oidc ? ` ${new URL(oidc.tokenEndpoint).origin}` : ''}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, the browser refuses every string that would be parsed as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; ');
}

export function registerConsole(app: FastifyInstance, gate: Authenticator): void {
  app.get('/', async (_, reply) => {
    const settings = await settingsOf(gate);
    const page = await readFile(packagePath('dist', 'console', 'index.html'), 'utf8');
    return reply
      .headers({
        'content-type': 'text/html; charset=utf-8',
        'content-security-policy': policyFor(settings),
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
        'cache-control': 'no-store',
      })
      .send(page.replace('data-settings="{}"', () => `data-settings="${escapeAttribute(JSON.stringify(settings))}"`));
  });

  app.get<{ Params: { name: string } }>('/assets/:name', async ({ params: { name } }, reply) => {
    const type = TYPES[extname(name)];
    if (!type || !(await readdir(packagePath('dist', 'console', 'assets'))).includes(name)) return reply.callNotFound();
    // A file's name holds the digest of its content.
    return reply
      .type(type)
      .headers({ 'cache-control': 'max-age=31536000, immutable', 'x-content-type-options': 'nosniff' })
      .send(await readFile(packagePath('dist', 'console', 'assets', name)));
  });
}
