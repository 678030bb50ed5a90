import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { packagePath } from '../../base/package-root.js';

const STYLESHEET = 'graphiql.css';
/** In the order in which they must run. The build copies them into dist/explorer. */
const SCRIPTS = ['react.js', 'react-dom.js', 'graphiql.js', 'explorer.js'];

export const EXPLORER_HEADERS: Readonly<Record<string, string>> = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    // GraphiQL's dialogs add style elements, and its stylesheet embeds its fonts and icons.
    "style-src 'self' 'unsafe-inline'",
    'font-src data:',
    'img-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  // The same URL answers queries with JSON.
  vary: 'accept',
};

/** The queries that open as tabs, in the order of their file names. */
export function exampleQueries(): string[] {
  return readdirSync(packagePath('examples', 'queries'))
    .filter((name) => name.endsWith('.graphql'))
    .toSorted()
    .map((name) => readFileSync(packagePath('examples', 'queries', name), 'utf8'));
}

/** The page for `GET /graphql`. Its links are relative, so it also works under a proxy's path prefix. */
export function explorerPage(): string {
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Headwater explorer</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="graphql/assets/${STYLESHEET}">
    <style>body { margin: 0 } #explorer { height: 100dvh }</style>
    ${SCRIPTS.map((name) => `<script defer src="graphql/assets/${name}"></script>`).join('\n    ')}
  </head>
  <body>
    <noscript>The explorer needs JavaScript. Queries can also be sent to this URL by POST.</noscript>
    <div id="explorer" data-examples="${escapeAttribute(JSON.stringify(exampleQueries()))}"></div>
  </body>
</html>
`;
}

export function registerExplorerAssets(app: FastifyInstance): void {
  app.get<{ Params: { name: string } }>('/graphql/assets/:name', async ({ params: { name } }, reply) => {
    if (![STYLESHEET, ...SCRIPTS].includes(name)) return reply.callNotFound();
    return reply
      .type(`${name === STYLESHEET ? 'text/css' : 'text/javascript'}; charset=utf-8`)
      .headers({ 'cache-control': 'max-age=3600', 'x-content-type-options': 'nosniff' })
      .send(await readFile(packagePath('dist', 'explorer', name)));
  });
}

export function escapeAttribute(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('"', '&quot;');
}
