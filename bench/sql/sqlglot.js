// sqlglot, in a Python that has the packages of requirements.txt.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export function startSqlglot(python = 'python3') {
  const script = fileURLToPath(new URL('reference.py', import.meta.url));
  const child = spawn(python, [script], { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(ask, request = {}) {
      child.stdin.write(`${JSON.stringify({ ask, ...request })}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`${python} ended without an answer.`);
      return JSON.parse(value);
    },
    close: () => child.stdin.end(),
  };
}
