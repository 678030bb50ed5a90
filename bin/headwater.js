#!/usr/bin/env node
import { isNodeTooOld, NODE_NEEDED } from './node-version.js';

// The warning is for a person at a terminal and for a server's log. Scripts that read standard error are spared it.
if (isNodeTooOld && (process.stderr.isTTY || process.argv[2] === 'serve')) {
  console.error(`${NODE_NEEDED} Parts of it may fail until you upgrade Node.`);
}
// graphql-js reads this as it loads, and otherwise checks every type for a second copy of itself.
process.env.NODE_ENV ??= 'production';
const { main } = await import('../dist/src/cli/main.js');

await main(process.argv);
