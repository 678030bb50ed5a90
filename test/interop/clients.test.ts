// The official OpenLineage clients send a dataset event, a run's START and COMPLETE, and a job event.
import { describe, expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { client } from '../support/client.js';
import { useServer } from '../support/server.js';
import { requestsDuring, useProducers } from './producer.js';

const server = useServer();
const producers = useProducers();

const source = (name) => packagePath('test', 'interop', 'clients', name);
const COMMANDS = {
  Python: () => ['python', source('emit.py')],
  Java: () => ['java', `-Duser.home=${producers.home}`, '-cp', producers.javaClassPath, source('Emit.java')],
};

const http = (url) => ({ OPENLINEAGE__TRANSPORT__TYPE: 'http', OPENLINEAGE__TRANSPORT__URL: url });
const gzip = (url) => ({ ...http(url), OPENLINEAGE__TRANSPORT__COMPRESSION: 'gzip' });
// The Java client does not read OPENLINEAGE_URL.
const ONLY_URL = { Python: (url) => ({ OPENLINEAGE_URL: url }), Java: http };

describe.each(Object.keys(COMMANDS))('the %s client', (language) => {
  test.each([
    { setUp: 'only a URL', settings: ONLY_URL[language], encoding: undefined },
    { setUp: 'gzip', settings: gzip, encoding: 'gzip' },
  ])('sends all three kinds of event with $setUp', async ({ setUp, settings, encoding }) => {
    const namespace = `${language} with ${setUp}`;
    const [program, ...args] = COMMANDS[language]();
    const requests = await requestsDuring(() => producers.run(program, [...args, namespace], settings(server.url)));
    expect(requests).toEqual(Array.from({ length: 4 }, () => ({ path: '/api/v1/lineage', encoding, status: 201 })));

    const api = client(server.url, namespace);
    expect(await api.columns('customers')).toEqual(['email:text', 'größe:text']);
    expect([await api.runs('copy'), await api.runs('export')]).toEqual([['COMPLETED'], []]);
    expect(await api.down('customers')).toEqual(['contacts', 'report']);
    expect(await api.down('customers.email')).toEqual(['contacts.address', 'contacts.hash']);
    expect(await api.list('columns', { tag: 'pii' })).toEqual(['contacts.address', 'customers.email']);
    expect(await api.possibleTags('report')).toEqual(['pii']);
    expect((await api.gql('{ ingestWarnings { nodes { message } } }')).ingestWarnings.nodes).toEqual([]);
  });
});
