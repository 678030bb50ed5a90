import { javaProgram } from './prerequisites.js';
import { spawnTethered, type TetheredProcess } from './tethered-process.js';

/** Headwater's environment, with a locale in which Java can read any file name. Services often run with none. */
export function javaEnvironment(): NodeJS.ProcessEnv {
  return process.platform === 'linux' ? { ...process.env, LC_ALL: 'C.UTF-8' } : process.env;
}

/** Runs Java on Neo4j's jars. The class path is relative, since an absolute one could hold its separator. */
export function spawnJava(distribution: string, args: string[], env: NodeJS.ProcessEnv = {}): TetheredProcess {
  return spawnTethered(javaProgram(), ['-cp', 'lib/*', ...args], {
    cwd: distribution,
    env: { ...javaEnvironment(), ...env },
  });
}
