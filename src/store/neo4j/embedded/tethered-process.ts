import { type ChildProcess, type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** How long a process has between SIGTERM and SIGKILL. Neo4j writes a checkpoint in that time. */
export const GRACE_SECONDS = 60;
const KEPT_LINES = 30;

// `read` returns when Headwater's end of the pipe closes, which the kernel does however Headwater ends.
// It is a shell rather than Node so that it takes no memory to speak of and outlives `killall node`.
const WATCHDOG = `
read -r _
kill -TERM "$1" || exit
waited=0
while kill -0 "$1"; do
  [ $((waited += 1)) -le ${GRACE_SECONDS} ] || { kill -KILL "$1"; exit; }
  sleep 1
done`;

// Becomes the program once told that the watchdog is up. If Headwater ends before that, the program never starts.
const GATE = 'read -r _ && exec "$@"';

export interface TetheredProcess {
  pid: number | undefined;
  /** Resolves with true for a clean exit. Never rejects. */
  ended: Promise<boolean>;
  isRunning(): boolean;
  /** The last lines that the process printed. */
  output(): string;
  stop(): Promise<void>;
  kill(): void;
}

type Launch = Pick<SpawnOptions, 'cwd' | 'env' | 'shell'>;
type TetherOptions = Launch & { onLine?: (line: string) => void };

/**
 * Starts a process that cannot outlive this one, and that the terminal's Ctrl-C does not reach.
 * On Windows both come free: Node ends its attached children with itself, and a hidden one has its own console.
 */
export function spawnTethered(command: string, args: string[], { onLine, ...options }: TetherOptions): TetheredProcess {
  const child =
    process.platform === 'win32'
      ? spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true })
      : spawnWatched(command, args, options);

  const lines: string[] = [];
  const record = (line: string): void => {
    if (lines.push(line) > KEPT_LINES) lines.shift();
    onLine?.(line);
  };
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', record);
  child.on('error', (error) => record(error.message));
  const ended = new Promise<boolean>((resolve) => child.once('close', (code) => resolve(code === 0)));

  return {
    pid: child.pid,
    ended,
    isRunning: () => isRunning(child),
    output: () => lines.join('\n'),
    kill: () => child.kill('SIGKILL'),
    async stop() {
      child.kill('SIGTERM');
      const deadline = setTimeout(() => child.kill('SIGKILL'), GRACE_SECONDS * 1000);
      await ended;
      clearTimeout(deadline);
    },
  };
}

function spawnWatched(command: string, args: string[], options: Launch): ChildProcessWithoutNullStreams {
  const child = spawn('/bin/sh', ['-c', GATE, 'headwater', command, ...args], { ...options, detached: true });
  keepWatch(child);
  // A write fails if the shell has ended already, which `ended` reports.
  child.stdin.on('error', () => {}).end('\n');
  return child;
}

function isRunning(child: ChildProcess): boolean {
  return child.pid !== undefined && child.exitCode === null && child.signalCode === null;
}

/** Keeps a watchdog on `child`, in a session of its own so that a signal to Headwater's process group misses it. */
function keepWatch(child: ChildProcess): void {
  if (!isRunning(child)) return;
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'headwater-watchdog', String(child.pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const dismiss = (): boolean => watchdog.kill('SIGKILL');
  child.once('exit', dismiss);
  watchdog.once('error', () => child.kill('SIGTERM'));
  watchdog.once('exit', () => {
    child.off('exit', dismiss);
    keepWatch(child);
  });
}
