// Headwater as npm installs it into somebody's project. The git URL gives the last commit.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { scratch } from '../cli/harness.js';

// `npm test` hands its own settings down.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(?:npm_(?:package|lifecycle|command)|npm_config_local_prefix|NODE_ENV|INIT_CWD)/.test(name),
  ),
);
const npm = async (cwd, ...args) =>
  (await promisify(execFile)('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd, env })).stdout;

const SOURCES = {
  tarball: async () =>
    join(scratch, (await npm(packagePath(), 'pack', '--silent', '--pack-destination', scratch)).trim()),
  git: async () => `git+${pathToFileURL(packagePath()).href}`,
};

test.each(Object.keys(SOURCES))(
  'from a %s, the demo runs, with its console',
  async (source) => {
    const project = join(scratch, source);
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{}');
    await npm(project, 'install', await SOURCES[source]());
    const demo = spawn(join(project, 'node_modules', '.bin', 'headwater'), ['demo', '--port', '0'], {
      cwd: project,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const closed = once(demo, 'close');
    try {
      let story = '';
      for await (const text of demo.stdout.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
        story += text;
        if (story.includes('Ctrl-C')) break;
      }
      expect(story).toContain('What the gate says of a pull request: FAIL');
      const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(story);
      const page = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
      const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], `${url}/`));
      expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
    } finally {
      demo.kill('SIGINT');
      await closed;
    }
  },
  600_000,
);
