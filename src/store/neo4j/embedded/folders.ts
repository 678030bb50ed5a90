import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

/** A folder that the platform names in `variable`. The XDG specification says to ignore a relative one. */
function userFolder(variable: string, ...underHome: string[]): string {
  const folder = process.env[variable];
  return folder && isAbsolute(folder) ? folder : join(homedir(), ...underHome);
}

/** Where the graph is kept when no data folder is given. */
export function defaultDataDir(): string {
  if (process.platform === 'win32') return join(userFolder('LOCALAPPDATA', 'AppData', 'Local'), 'headwater', 'data');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'headwater');
  return join(userFolder('XDG_DATA_HOME', '.local', 'share'), 'headwater');
}

/** Where downloads are kept. All of it can be fetched again. */
export function cacheDir(): string {
  if (process.env.HEADWATER_CACHE_DIR) return resolve(process.env.HEADWATER_CACHE_DIR);
  if (process.platform === 'win32') return join(userFolder('LOCALAPPDATA', 'AppData', 'Local'), 'headwater', 'cache');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'headwater');
  return join(userFolder('XDG_CACHE_HOME', '.cache'), 'headwater');
}
