// Runs the `headwater` command from a clone, in this same process so that signals need no forwarding.
import { followNpm } from './follow-npm.js';
import { setUp } from './set-up.js';

followNpm();
setUp();
// npm runs scripts from the package's root, but a path in a flag means one from where the user stands.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../bin/headwater.js');
