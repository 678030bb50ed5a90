import { afterEach, beforeEach } from '@jest/globals';
import { apiAt, eventually } from './api.js';
import { startServer, stopServers } from './server.js';

export const STEPS = '{ name column blind }';
export const stepsOf = (path) =>
  path.map(({ name, column, blind }) => `${blind ? '?' : ''}${name}${column ? `.${column}` : ''}`).join(' > ');

/** The API of one namespace, with words for policies and findings. */
export function governed(url, key?, namespace = 'postgres://db:5432') {
  const t = apiAt(url, namespace, key);
  async function submit(field, policy, rest, selection) {
    const query = `mutation($policy: JSON!) { result: ${field}(policy: $policy ${rest}) { errors { field message } ${selection} } }`;
    return (await t.gql(query, { policy })).result;
  }
  const findings = async (selection, filter = '{}') =>
    (await t.ask(`findings(filter: ${filter}, first: 100) { nodes { ${selection} } }`)).nodes.toReversed();
  return {
    ...t,
    submit,
    findings,
    async apply(policy, rest = '') {
      const { errors } = await submit('policyApply', policy, rest, '');
      if (errors.length > 0) throw new Error(errors[0].message);
    },
    /** The messages of the open findings, oldest first. */
    open: async (filter?) => (await findings('message', filter)).map(({ message }) => message),
    finding: (number, selection) => t.ask(`finding(number: ${number}) { ${selection} }`),
    parsed: () => eventually(async () => (await t.ask('sqlParsing { pending }')).pending === 0),
  };
}

/** A policy holds for a whole server, so each test gets a new one. */
export function useGoverned(options = {}) {
  const t = {};
  beforeEach(async () => {
    Object.assign(t, governed((await startServer(options)).url, options.adminKey));
  });
  afterEach(stopServers);
  return t;
}

export const tested = (...assertions) => ({ dataQualityAssertions: { assertions } });
export const unique = (success, rest = {}) => ({ assertion: 'unique', column: 'x', success, ...rest });
export const counted = (rowCount) => ({ outputStatistics: { rowCount } });
/** Minutes of the test clock until some hours ago. */
export const hoursAgo = (hours) => Math.floor((Date.now() - Date.UTC(2025, 0, 1)) / 60_000) - hours * 60;
