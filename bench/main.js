import { followNpm } from '../scripts/follow-npm.js';
import { setUp } from '../scripts/set-up.js';
import { readOptions, USAGE } from './options.js';

function optionsOrExit() {
  try {
    const options = readOptions(process.argv.slice(2), process.env);
    if (!options.help) return options;
    console.log(USAGE);
    process.exit(0);
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const options = optionsOrExit();
followNpm();
setUp();
// Only now, since it imports the build.
const { run } = await import('./run.js');
try {
  process.exitCode = (await run(options)) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
