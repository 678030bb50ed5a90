// A small warehouse with one of everything that the console draws.
import { apiAt } from '../../support/api.js';
import { withSql } from '../../support/facts.js';

export const MARKUP = '<img/src=x/onerror=alert(1)>';
export const FORMULA = '=SUM(1,2)';
export const SPOKES = Array.from({ length: 17 }, (_, index) => `spoke${String(index).padStart(2, '0')}`);

const POLICY = {
  domains: { sales: {} },
  assign: [{ match: { dataset: 'orders' }, domain: 'sales' }],
  rules: [
    { name: 'no-pii-in-vips', match: { dataset: 'vips' }, forbidTags: ['pii'] },
    { name: 'fresh-revenue', match: { dataset: 'revenue' }, freshness: '1h' },
  ],
};

export async function fill(server) {
  const api = apiAt(server.url, 'db');
  const { done, event, snapshot } = api;
  const schema = { signups: 'email:text plan:text', customers: 'email:text plan:text' };
  const contacts =
    'contacts.address <- customers.email; contacts.hash <- customers.email:masked; contacts.flag <- customers.email:filter; contacts.level <- customers.plan';
  await api.sendBatch([
    done('load', 10, 'signups -> customers', {
      schema,
      cols: 'customers.email <- signups.email; customers.plan <- signups.plan',
    }),
    done('contact', 10, 'customers -> contacts', { cols: contacts }),
    done('export', 100, 'contacts -> outbox'),
    withSql(
      done('vip', 200, 'customers -> vips', { schema: { vips: 'mail:text' } }),
      "insert into vips select trim(email, '<b>') as mail from customers",
    ),
    ...SPOKES.map((name) => done(`make-${name}`, 10, `hub -> ${name}`)),
    done('join', 10, 'side -> spoke00'),
    done('odd', 10, `plain -> ${MARKUP} ${FORMULA}`, {
      facets: { [MARKUP]: { documentation: { description: `<script>alert(2)</script>` } } },
    }),
    done('loop', 10, 'ping -> pong'),
    done('back', 10, 'pong -> ping'),
    done('sum', 20, 'orders -> revenue', { cols: 'revenue.total <- orders.amount:sum' }),
    event('FAIL', 'sum', 400, 'orders -> revenue', {
      runFacets: { errorMessage: { message: 'column amount does not exist' } },
    }),
  ]);
  await api.send(snapshot(5, { orders: 'id:int amount:int' }), snapshot(300, { orders: 'id:int' }));
  await server.parsed();
  await api.tag('signups.email', 'pii');
  await api.own('contacts', 'support');
  await api.own('vips', 'marketing');
  const { policyApply } = await api.gql(
    'mutation ($policy: JSON!) { policyApply(policy: $policy) { errors { message } } }',
    { policy: POLICY },
  );
  if (policyApply.errors.length > 0) throw new Error(policyApply.errors[0].message);
  return api;
}
