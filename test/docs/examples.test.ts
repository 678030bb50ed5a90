// The queries and policies of the manual, run on the shop; and its links.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package-root.js';
import { shopEvents } from '../support/everything.js';
import { governed } from '../support/governance.js';
import { useServer } from '../support/server.js';
import { all, blocksIn, MANUAL, PAGES, textOf } from './pages.js';

const server = useServer();
let t;
beforeAll(async () => {
  t = governed(server.url);
  await t.sendBatch(shopEvents());
  await server.parsed();
});

test.each(all(/^graphql$/))('a query of %s runs', async (_, query) => {
  const answers = Object.values(await t.gql(query));
  expect(answers.map((answer) => answer?.errors ?? (answer === null ? 'nothing found' : []))).toEqual(
    answers.map(() => []),
  );
});

test.each(['docs/reference/policy.md', 'docs/guides/write-a-policy.md'])(
  'the examples of %s are one valid policy',
  async (page) => {
    const policy = Object.assign({}, ...blocksIn(page, /^yaml$/).map((block) => parse(block)));
    expect(policy.rules.length).toBeGreaterThan(0);
    expect((await t.submit('policyPlan', policy, '', '')).errors).toEqual([]);
  },
);

test('links lead to files and headings that exist', () => {
  const slugsOf = (page) =>
    [
      ...textOf(page)
        .replace(/^```[^]*?^```/gm, '')
        .matchAll(/^#+ (.*)/gm),
    ].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(packagePath(target)) && (!anchor || slugsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the index links to every page of the manual', () => {
  const index = textOf('docs/README.md');
  expect(MANUAL.filter((page) => !index.includes(`](${page.slice('docs/'.length)})`))).toEqual(['docs/README.md']);
});
