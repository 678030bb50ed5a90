// Usage: node --experimental-vm-modules scripts/test.js [--suite=FOLDER]… [Jest's arguments]
import { followNpm } from './follow-npm.js';
import { setUp } from './set-up.js';

followNpm();
setUp();

const args = process.argv.slice(2);
const suites = [];
while (args[0]?.startsWith('--suite=')) suites.push(args.shift().slice('--suite='.length));
process.env.HEADWATER_TEST_SUITES = suites.join();
process.env.NODE_ENV = 'test';
const { run } = await import('jest');
await run(args);
// Jest warns of what a test left running, and would then wait for it for ever.
setTimeout(() => process.exit(), 10_000).unref();
