import { withSql } from '../../support/facts.js';
import { parsedAt } from '../../support/server.js';

/** a.x is copied to b and c, hashed into h, and read blindly by r. The table b is also the path `file`. */
export async function buildEstate(t, parsed = () => parsedAt(t.url)) {
  const linked = { file: { symlinks: { identifiers: [{ namespace: t.namespace, name: 'b', type: 'TABLE' }] } } };
  await t.send(
    t.snapshot(0, { a: 'x:text k:int', z: 'x:text' }),
    withSql(
      t.done('ab', 1, 'a -> file', { cols: 'file.x <- a.x; file.k <- a.k', facets: linked }),
      'select x, k from a',
    ),
    t.done('bc', 2, 'b z -> c', {
      cols: 'c.x <- b.x z.x',
      facets: { z: { tags: { tags: [{ key: 'Tier', value: 'Gold', field: 'x' }] } } },
    }),
    withSql(t.done('bh', 3, 'b -> h', { cols: 'h.x <- b.x:untyped' }), 'select md5(x) as x from b'),
    t.done('hi', 3, 'h -> i', { cols: 'i.x <- h.x' }),
    t.done('br', 4, 'b -> r'),
    t.done('rs', 5, 'r -> s', { cols: 's.x <- r.x' }),
  );
  await parsed();
  await t.mutate(`tagsAdd(assets: [${t.of('a.x')}], tags: ["pii"], reason: "An address")`);
  await t.own('a', 'team:red');
  await t.mutate(`edgeDeclare(from: ${t.of('c.x')}, to: ${t.of('board.tile')}, create: true, reason: "A dashboard")`);
  await t.mutate(`tagsBlock(assets: [${t.of('board.tile')}], tags: ["pii"], reason: "Only counts")`);
}
