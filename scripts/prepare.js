// npm runs this after installing in a clone, before packing, and when Headwater is installed from a git URL.
import { isInstalled, setUp } from './set-up.js';

// An install that left out the compiler, such as `npm ci --omit=dev`, was meant that way.
const installing = ['ci', 'install'].includes(process.env.npm_command);
if (!installing || isInstalled()) setUp();
