// npm runs this after installing in a clone, before packing, and when Headwater is installed from a git URL.
// It also runs before `npm start`, `npm test` and their like, which may need the Node that it installs.
import { isInstalled, setUp } from './set-up.js';

// A local install that left out the compiler, such as `npm ci --omit=dev`, was meant that way.
const { npm_command: command, npm_config_global: isGlobal } = process.env;
const isLocalInstall = ['ci', 'install'].includes(command) && isGlobal !== 'true';
if (!isLocalInstall || isInstalled()) setUp();
