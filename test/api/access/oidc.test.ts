import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { Oidc } from '../../../src/api/access/oidc.js';
import { apiAt, subscribe } from '../../support/api.js';
import { startServer } from '../../support/server.js';

const [signing, stranger] = [await generateKeyPair('RS256'), await generateKeyPair('RS256')];
const jwk = { ...(await exportJWK(signing.publicKey)), kid: 'one' };
let isDown = false;
let settings;
let url;

const issuer = createServer((request, response) => {
  const body =
    request.url === '/keys'
      ? { keys: [jwk] }
      : { issuer: settings.issuer, jwks_uri: new URL('/keys', settings.issuer) };
  response
    .writeHead(isDown ? 502 : 200, { 'content-type': 'application/json', connection: 'close' })
    .end(JSON.stringify(body));
});

const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const claimsWith = (claims) => ({
  iss: settings.issuer,
  aud: 'headwater',
  sub: 'u1',
  exp: inSeconds(600),
  roles: ['reader'],
  ...claims,
});
const token = (claims = {}, key = signing.privateKey, alg = 'RS256') =>
  new SignJWT(claimsWith(claims)).setProtectedHeader({ alg, kid: 'one' }).sign(key);
const viewer = async (bearer) => apiAt(url, 'db', await bearer).ask('viewer { actor credential roles namespaces }');

beforeAll(async () => {
  await once(issuer.listen(0, '127.0.0.1'), 'listening');
  const claims = { actorClaim: 'sub', rolesClaim: 'roles', namespacesClaim: 'headwater_namespaces', roleMap: [] };
  settings = { issuer: `http://127.0.0.1:${issuer.address().port}/realm`, audience: 'headwater', ...claims };
  ({ url } = await startServer({ oidc: settings }));
});
afterAll(() => issuer.close());

test('while the issuer is down a token gets 503, and afterwards its claims give actor, roles and namespaces', async () => {
  isDown = true;
  expect((await apiAt(url, 'db', await token()).post('/graphql', { query: '{ latestCursor }' })).status).toBe(503);
  isDown = false;
  const bearer = await token({ roles: ['producer', 'steward', 'wizard'], headwater_namespaces: ['db'] });
  expect(await viewer(bearer)).toEqual({
    actor: 'user:u1',
    credential: 'OIDC',
    roles: ['PRODUCER', 'STEWARD'],
    namespaces: ['db'],
  });
  const t = apiAt(url, 'db', bearer);
  await t.send(t.done('ab', 1, 'a -> b'));
  expect((await t.ask('audit { nodes { actor } }')).nodes[0]).toEqual({ actor: 'user:u1' });
  await expect(t.send(apiAt(url, 'hr').done('ab', 1, 'a -> b'))).rejects.toThrow('403');
});

test.each([
  ['another issuer', () => token({ iss: 'https://other.example' }), '"iss"'],
  ['another audience', () => token({ aud: 'other' }), '"aud"'],
  ['an expired token', () => token({ exp: inSeconds(-60) }), '"exp"'],
  ['a token with no expiry', () => token({ exp: undefined }), '"exp"'],
  ['a token for later', () => token({ nbf: inSeconds(600) }), '"nbf"'],
  ['a token with no subject', () => token({ sub: undefined }), 'no sub claim'],
  ["a stranger's signature", () => token({}, stranger.privateKey), 'signature verification failed'],
  ['no signature', () => new UnsecuredJWT(claimsWith({})).encode(), 'not accepted'],
  ['the public key as a shared secret', () => token({}, Buffer.from(JSON.stringify(jwk)), 'HS256'), 'not accepted'],
  ['no token at all', () => '', 'needs a credential'],
])('%s is refused', async (_, make, reason) => {
  await expect(viewer(make())).rejects.toThrow(reason);
});

test('a token with no known role may only ask who it is', async () => {
  const t = apiAt(url, 'db', await token({ roles: 'Sales admin' }));
  expect((await t.ask('viewer { roles }')).roles).toEqual([]);
  await expect(t.ask('latestCursor')).rejects.toThrow('needs the role');
});

test('with a map, only its groups count, wherever the claim is', async () => {
  const mapped = (rolesClaim) =>
    new Oidc({ ...settings, rolesClaim, actorClaim: 'email', roleMap: [['Data Stewards', 'STEWARD']] });
  const groups = ['Data Stewards', 'admin'];
  const bearer = await token({ email: 'sam@example.com', realm: { groups }, 'https://example.com/groups': groups });
  for (const claim of ['realm.groups', 'https://example.com/groups']) {
    expect(await mapped(claim).callerOf(bearer)).toMatchObject({ actor: 'user:sam@example.com', roles: ['STEWARD'] });
  }
});

test('scopes are words', async () => {
  const caller = await new Oidc({ ...settings, rolesClaim: 'scope' }).callerOf(
    await token({ scope: 'openid auditor' }),
  );
  expect(caller.roles).toEqual(['AUDITOR']);
});

test('a socket ends with its token', async () => {
  // Clocks may differ by 30 seconds.
  const changes = subscribe(url, 'subscription { changes { kind } }', await token({ exp: inSeconds(-28) }));
  await expect(changes.take(1)).rejects.toMatchObject({ code: 4403 });
});
