import { expect, test } from '@jest/globals';
import { lookalikesAmong } from '../../src/query/catalog/lookalikes.js';

test.each([
  ['postgres://db:5432 orders', 'postgresql://DB orders', /one address/],
  ['s3://lake logs/2026-03-01', 's3://lake logs/2026-03-02', /date/],
  ['db public.orders', 'db shop.public.orders', /lacks the database/],
  ['hive shop.public.orders', 'trino shop.public.orders', /different namespaces/],
  ['one orders', 'two orders', undefined],
  ['db raw.orders', 'db mart.orders', undefined],
])('%s beside %s looks alike: %s', (one, other, reason) => {
  const names = [one, other].map((text) => ({ namespace: text.split(' ')[0], name: text.split(' ')[1] }));
  const found = lookalikesAmong(names).map((lookalike) => [lookalike.names, reason?.test(lookalike.reason)]);
  expect(found).toEqual(reason ? [[names, true]] : []);
});
