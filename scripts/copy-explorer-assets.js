// Copies the explorer's browser bundles into the build, so that the package need not depend on React's and GraphiQL's trees.
import { copyFileSync, mkdirSync } from 'node:fs';

const ASSETS = {
  'react.js': 'node_modules/react/umd/react.production.min.js',
  'react-dom.js': 'node_modules/react-dom/umd/react-dom.production.min.js',
  'react.LICENSE': 'node_modules/react/LICENSE',
  'graphiql.js': 'node_modules/graphiql/graphiql.min.js',
  'graphiql.css': 'node_modules/graphiql/graphiql.min.css',
  'graphiql.LICENSE': 'node_modules/graphiql/LICENSE',
  'explorer.js': 'src/api/http/explorer.browser.js',
};

const root = new URL('..', import.meta.url);
const target = new URL('dist/explorer/', root);
mkdirSync(target, { recursive: true });
for (const [name, source] of Object.entries(ASSETS)) copyFileSync(new URL(source, root), new URL(name, target));
