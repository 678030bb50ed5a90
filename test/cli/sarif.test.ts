import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { KINDS } from '../../src/cli/gate/report.js';
import { sarifOf } from '../../src/cli/gate/sarif.js';

const scratch = mkdtempSync(join(tmpdir(), 'headwater-sarif-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const REMARK = {
  kind: 'FINDING',
  message: 'm',
  remedy: 'r',
  owners: [],
  path: [],
  rule: null,
  runbook: null,
  file: null,
};
const runOf = (remarks, folder = scratch) =>
  JSON.parse(sarifOf({ remarks: remarks.map((remark) => ({ ...REMARK, ...remark })) }, folder)).runs[0];

test('every rule has the texts that GitHub requires', () => {
  const { rules } = runOf([...Object.keys(KINDS).map((kind) => ({ kind })), { rule: 'no-pii' }]).tool.driver;
  const text = { text: expect.stringMatching(/^.{1,1024}$/) };
  expect(rules).toMatchObject(
    Array.from({ length: Object.keys(KINDS).length + 1 }, () => ({
      shortDescription: text,
      fullDescription: text,
      help: text,
    })),
  );
});

test('a runbook is in the help, which GitHub shows, and is a valid URI', () => {
  const [rule] = runOf([{ rule: 'no-pii', runbook: 'https://wiki.example.com/a b|c?q={x}&r=%20&s=5%' }]).tool.driver
    .rules;
  const uri = 'https://wiki.example.com/a%20b%7Cc?q=%7Bx%7D&r=%20&s=5%25';
  expect([rule.helpUri, rule.help.text]).toEqual([uri, expect.stringContaining(uri)]);
});

test("paths start at the repository's root, wherever in it the check ran", () => {
  const folder = join(scratch, 'repository', 'dbt');
  mkdirSync(folder, { recursive: true });
  // A worktree has a file of this name, and a clone a folder.
  writeFileSync(join(scratch, 'repository', '.git'), '');
  const remarks = ['./models/a.sql', '../b.sql', join(folder, 'c.sql')].map((file) => ({ file }));
  const uris = runOf(remarks, folder).results.map(
    ({ locations }) => locations[0].physicalLocation.artifactLocation.uri,
  );
  expect(uris).toEqual(['dbt/models/a.sql', 'b.sql', 'dbt/c.sql']);
});
