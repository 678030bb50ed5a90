// Usage: node --experimental-vm-modules scripts/test.js [--suite=FOLDER] [Jest's arguments]
import { followNpm } from './follow-npm.js';
import { setUp } from './set-up.js';

followNpm();
setUp();

const args = process.argv.slice(2);
if (args[0]?.startsWith('--suite=')) process.env.HEADWATER_TEST_SUITE = args.shift().slice('--suite='.length);
process.env.NODE_ENV = 'test';
// Tests end before Java's optimising compiler has paid for the core that it takes.
process.env.JDK_JAVA_OPTIONS ??= '-XX:TieredStopAtLevel=1';
const { run } = await import('jest');
await run(args);
