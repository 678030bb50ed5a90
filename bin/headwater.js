#!/usr/bin/env node
// graphql-js reads this as it loads, and otherwise checks every type for a second copy of itself.
process.env.NODE_ENV ??= 'production';
const { main } = await import('../dist/src/cli/main.js');

await main(process.argv);
