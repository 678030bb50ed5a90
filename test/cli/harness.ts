import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { packagePath } from '../../src/package-root.js';

export const PROGRAM = packagePath('bin', 'headwater.js');
export const SHOP = packagePath('examples', 'shop', 'events');

/** Starts the built program, as a user would. */
export function start(args, env = {}) {
  const child = spawn(process.execPath, [PROGRAM, ...args], { env: { ...process.env, ...env }, cwd: packagePath() });
  const output = { stdout: '', stderr: '' };
  const closed = once(child, 'close');
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  return {
    child,
    async finished() {
      const [code] = await closed;
      return { code, ...output };
    },
    async printed(stream, text) {
      while (!output[stream].includes(text)) {
        const ended = await Promise.race([closed, once(child[stream], 'data').then(() => false)]);
        if (ended) throw new Error(`It ended without printing "${text}":\n${output.stdout}${output.stderr}`);
      }
    },
  };
}

/** Runs commands against a server. A command is its words, or a string to be split at spaces. */
export function commandsFor(getUrl) {
  function run(command, input = '') {
    const running = start(typeof command === 'string' ? command.split(' ') : command, { HEADWATER_URL: getUrl() });
    running.child.stdin.on('error', () => {}).end(input);
    return running.finished();
  }
  async function output(command, input = '') {
    const { code, stdout, stderr } = await run(command, input);
    if (code !== 0) throw new Error(`headwater ${command} exited with ${code}:\n${stderr}`);
    return stdout;
  }
  return {
    run,
    output,
    json: async (command) => JSON.parse(await output(`${command} --json`)),
    send: (...records) => output('ingest', records.map((record) => JSON.stringify(record)).join('\n')),
  };
}

/** A completed run that writes `target`. `sources` gives each input, and how its `x` becomes the target's `x`. */
export function write(target, sources, { namespace = 'db', job = `load_${target}`, day = 1 } = {}) {
  const inputFields = Object.entries(sources).flatMap(([name, transformation]) =>
    transformation ? { namespace, name, field: 'x', transformations: [transformation] } : [],
  );
  const schema = { fields: [{ name: 'x', type: 'text' }] };
  return {
    eventType: 'COMPLETE',
    eventTime: `2026-01-0${day}T00:00:00Z`,
    run: { runId: randomUUID() },
    job: { namespace: 'jobs', name: job },
    inputs: Object.keys(sources).map((name) => ({ namespace, name, facets: { schema } })),
    outputs: [
      {
        namespace,
        name: target,
        facets: { schema, ...(inputFields.length > 0 && { columnLineage: { fields: { x: { inputFields } } } }) },
      },
    ],
  };
}

export const COPY = { type: 'DIRECT', subtype: 'IDENTITY' };
export const HASH = { type: 'DIRECT', masking: true };
export const FILTER = { type: 'INDIRECT', subtype: 'FILTER' };
export const BLIND = null;
