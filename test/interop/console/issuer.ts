// An OIDC issuer on loopback that signs in whoever comes, and holds the client to the rules of the code flow and of PKCE.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

export async function startIssuer(clientId: string) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const grants = new Map<string, URLSearchParams>();
  /** `answer` replaces parameters of the redirect back. */
  const issuer = { url: '', answer: {}, isDown: false, tokensGiven: 0, close: () => server.close() };

  const sign = (audience, claims = {}) =>
    new SignJWT(claims)
      .setProtectedHeader({ alg: 'ES256' })
      .setIssuer(issuer.url)
      .setAudience(audience)
      .setSubject('u1')
      .setIssuedAt()
      .setExpirationTime('10m')
      .sign(privateKey);

  function authorize(asked: URLSearchParams) {
    const code = randomUUID();
    const isValid =
      asked.get('response_type') === 'code' &&
      asked.get('code_challenge_method') === 'S256' &&
      asked.get('scope') === 'openid';
    if (isValid) grants.set(code, asked);
    return `${asked.get('redirect_uri')}?${new URLSearchParams({ code, state: asked.get('state'), ...issuer.answer })}`;
  }

  async function exchange(form: URLSearchParams) {
    const grant = grants.get(form.get('code'));
    grants.delete(form.get('code'));
    const challenge = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    const isValid =
      form.get('grant_type') === 'authorization_code' &&
      form.get('client_id') === clientId &&
      form.get('redirect_uri') === grant?.get('redirect_uri') &&
      challenge === grant.get('code_challenge');
    if (!isValid) return { error: 'invalid_grant' };
    issuer.tokensGiven += 1;
    return {
      token_type: 'Bearer',
      access_token: await sign(grant.get('audience'), { roles: ['reader'] }),
      id_token: await sign(clientId),
    };
  }

  async function answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, issuer.url);
    if (pathname === '/authorize') return response.writeHead(302, { location: authorize(searchParams) }).end();
    const { url } = issuer;
    const body = {
      '/.well-known/openid-configuration': () => ({
        issuer: url,
        jwks_uri: `${url}/keys`,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
      }),
      '/keys': async () => ({ keys: [await exportJWK(publicKey)] }),
      '/token': async () => exchange(new URLSearchParams(await text(request))),
    };
    const json = (await body[pathname]?.()) ?? { error: 'not_found' };
    const headers = { 'content-type': 'application/json', 'access-control-allow-origin': '*', connection: 'close' };
    return response.writeHead(issuer.isDown ? 502 : json.error ? 400 : 200, headers).end(JSON.stringify(json));
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  issuer.url = `http://127.0.0.1:${server.address().port}`;
  return issuer;
}
