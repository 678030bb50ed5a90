/**
 * Ends this process gracefully if npm, its parent, is killed outright. Other signals npm passes on by itself,
 * provided that no shell stands in between: hence `exec` in package.json, and exec.cmd for Windows.
 */
export function followNpm() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 250).unref();
}
