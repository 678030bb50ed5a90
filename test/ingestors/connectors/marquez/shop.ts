// The shop as a team keeps it in Marquez: its run events, some job and dataset events, and what people added by hand.
import { route } from '../../../../ingestors/connectors/marquez/api.js';
import { shopEvents } from '../../../support/everything.js';

export const DB = 'postgres://localhost:5432';
const SPEC = 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs';
const producer = 'https://example.com/shop';

export const facet = (body) => ({ _producer: producer, _schemaURL: `${SPEC}/BaseFacet`, ...body });
export const schema = (...names) => facet({ fields: names.map((name) => ({ name, type: 'text' })) });
export const event = (kind, eventTime, body) => ({ eventTime, producer, schemaURL: `${SPEC}/${kind}Event`, ...body });
export const post = (body) => ['POST', 'lineage', body];
export const at = (namespace, ...rest) => route('namespaces', namespace, ...rest);

export function run(number, eventTime, job, body = {}) {
  const runId = `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;
  return event('Run', eventTime, { eventType: 'COMPLETE', run: { runId }, job, ...body });
}

const mailingList = { namespace: DB, name: 'shop.marts.mailing_list' };
export const SYNC = { namespace: 'crm', name: 'sync contacts' };
export const CONTACTS = { namespace: 'crm', name: 'lists/contacts' };

export const STATIC_EVENTS = [
  event('Dataset', '2026-03-01T00:00:00Z', {
    dataset: {
      namespace: DB,
      name: 'shop.raw.suppliers',
      facets: {
        schema: facet({ fields: [{ name: 'address', type: 'struct', fields: [{ name: 'street', type: 'text' }] }] }),
        documentation: facet({ description: 'Who sells to us' }),
        ownership: facet({ owners: [{ name: 'team:buying' }] }),
      },
    },
  }),
  event('Dataset', '2026-03-05T00:00:00Z', {
    dataset: {
      ...mailingList,
      facets: { tags: facet({ tags: [{ key: 'marketing', value: 'true' }] }), schema: schema('recipient') },
    },
  }),
  event('Job', '2026-03-05T01:00:00.000001Z', {
    job: { ...SYNC, facets: { documentation: facet({ description: 'Fills the CRM' }) } },
    inputs: [mailingList],
    outputs: [
      {
        ...CONTACTS,
        facets: {
          schema: schema('email'),
          columnLineage: facet({ fields: { email: { inputFields: [{ ...mailingList, field: 'recipient' }] } } }),
        },
      },
    ],
  }),
];

export const EVENTS = [STATIC_EVENTS[0], ...shopEvents(), ...STATIC_EVENTS.slice(1)];

export const BY_HAND = [
  ['PUT', 'tags/PII', { description: 'Names a person' }],
  ['POST', at(DB, 'datasets', 'shop.raw.customers', 'fields', 'email', 'tags', 'PII')],
  ['POST', at(DB, 'datasets', 'shop.marts.fct_orders', 'tags', 'Finance')],
  ['POST', at('file:/srv/shop/spark/spark-warehouse', 'datasets', 'ml.churn_features', 'tags', 'ml')],
  ['POST', at('crm', 'jobs', SYNC.name, 'tags', 'nightly')],
  ['POST', at('shop-dbt', 'jobs', 'dbt-run-shop', 'tags', 'nightly')],
  ['PUT', at('crm'), { ownerName: 'team:sales' }],
  ['PUT', at('shop-airflow'), { ownerName: 'team:support' }],
];

/** The same, said to Headwater. */
export const MUTATIONS = [
  'tagDefine(tag: { name: "pii", description: "Names a person" })',
  `tagsAdd(assets: [{ column: { namespace: "${DB}", dataset: "shop.raw.customers", name: "email" } }], tags: ["pii"])`,
  `tagsAdd(assets: [{ dataset: { namespace: "${DB}", name: "shop.marts.fct_orders" } }], tags: ["finance"])`,
  'tagsAdd(assets: [{ dataset: { namespace: "file:/srv/shop/spark/spark-warehouse", name: "ml.churn_features" } }], tags: ["ml"])',
  `tagsAdd(assets: [{ job: { namespace: "crm", name: "${SYNC.name}" } }, { job: { namespace: "shop-dbt", name: "dbt-run-shop" } }], tags: ["nightly"])`,
  `ownersAdd(assets: [{ job: { namespace: "crm", name: "${SYNC.name}" } }, { dataset: { namespace: "crm", name: "${CONTACTS.name}" } }], owners: ["team:sales"])`,
  ...['', '.prepare', '.load_contacts'].map(
    (task) =>
      `ownersAdd(assets: [{ job: { namespace: "shop-airflow", name: "support_desk${task}" } }], owners: ["team:support"])`,
  ),
];
