// The console on a closed server that starts empty.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { apiAt } from '../../support/api.js';
import { startServer } from '../../support/server.js';
import { expectAccessible, expectTexts, link } from './browser.js';
import { startIssuer } from './issuer.js';

export function testSignIn(tab) {
  const ADMIN_KEY = 'an-admin-key-that-is-long-enough';
  let issuer;
  let url;
  let admin;

  beforeAll(async () => {
    issuer = await startIssuer('console');
    const claims = { actorClaim: 'sub', rolesClaim: 'roles', namespacesClaim: 'namespaces', roleMap: [] };
    const oidc = { issuer: issuer.url, audience: 'headwater', client: { id: 'console', scope: 'openid' }, ...claims };
    ({ url } = await startServer({ adminKey: ADMIN_KEY, oidc }));
    tab.origins.push(url, issuer.url);
    admin = apiAt(url, 'db', ADMIN_KEY);
  });
  afterAll(() => issuer.close());

  const keyFor = async (name, role) =>
    (await admin.mutate(`keyCreate(name: "${name}", roles: [${role}])`, 'secret')).secret;
  const expectHeading = (text) => expectTexts(tab.page.getByRole('heading', { level: 1 }), [text]);
  const expectAlert = (text) => expectTexts(tab.page.getByRole('alert'), [text]);
  const useIssuer = () => tab.page.getByRole('button', { name: 'Sign in with 127.0.0.1' }).click();

  async function enter(key) {
    await tab.page.getByLabel('API key').fill(key);
    await tab.page.keyboard.press('Enter');
  }

  test('with the issuer down a key still signs in, and the command that an empty server shows fills it', async () => {
    const { page } = tab;
    issuer.isDown = true;
    await page.goto(url);
    issuer.isDown = false;
    await expectAlert('Cannot use the OIDC issuer: its configuration answered HTTP 502.');
    await enter('hw_wrong');
    await expectAlert('The key is not one of this server.');
    await expectAccessible(page);
    await enter(ADMIN_KEY);
    await expectHeading('Send your first event');

    const command = await page.locator('pre').first().innerText();
    expect(command).not.toContain(ADMIN_KEY);
    const [, address, body] = /^curl (\S+) -H "Authorization: Bearer \$HEADWATER_API_KEY" -d '(.*)'$/s.exec(command);
    expect(
      (await fetch(address, { method: 'POST', headers: { authorization: `Bearer ${ADMIN_KEY}` }, body })).status,
    ).toBe(201);
    await expectHeading('Overview');

    await page.getByRole('button', { name: 'Sign out' }).click();
    await expectHeading('Sign in to Headwater');
    expect(await page.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
  });

  test('a key that cannot read is told so, and one that is revoked is signed out', async () => {
    const { page } = tab;
    await page.goto(url);
    await enter(await keyFor('sender', 'PRODUCER'));
    await expectHeading('This credential cannot read');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await enter(await keyFor('brief', 'READER'));
    await expectTexts(page.locator('.live'), ['Live']);
    await admin.mutate('keyRevoke(name: "brief")');
    await expectAlert('The key brief was revoked.');
  });

  test('OIDC comes back to the view that was asked for, and a reader is offered no changes', async () => {
    const { page } = tab;
    await admin.send(admin.done('load', 1, 'a -> b'));
    const view = link(url, '/dataset/columns', { namespace: 'db', name: 'b' });
    await page.goto(view);
    await useIssuer();
    await expectHeading('b');
    expect(page.url()).toBe(view);
    await expectTexts(page.locator('.account'), ['user:u1']);
    expect(await page.getByRole('button', { name: /Edit labels|Export proof/ }).count()).toBe(0);
  });

  test('OIDC takes no answer with another state, and shows what the issuer refuses', async () => {
    const { tokensGiven } = issuer;
    await tab.page.goto(url);
    for (const [answer, message] of [
      [{ state: 'another' }, 'unexpected "state" response parameter value'],
      [{ error: 'access_denied' }, 'The issuer refused: access_denied'],
      [{ code: 'unknown' }, 'The issuer refused: invalid_grant'],
    ]) {
      issuer.answer = answer;
      await useIssuer();
      await expectAlert(message);
    }
    expect(issuer.tokensGiven).toBe(tokensGiven);
  });

  test('the page allows nothing inline or from outside, and only its own files are served', async () => {
    const response = await fetch(url);
    const policy = response.headers.get('content-security-policy');
    expect(policy).toContain("default-src 'none'; script-src 'self'; style-src 'self';");
    expect(policy).toContain(`connect-src 'self' ${issuer.url};`);
    expect(policy).toContain("require-trusted-types-for 'script'");
    const [script] = /assets\/[\w-]+\.js/.exec(await response.text());
    const statusOf = async (path) => (await fetch(`${url}/${path}`, { method: 'HEAD' })).status;
    expect(await Promise.all([script, 'assets/none.js', 'assets/..%2F..%2Fsrc%2Flimits.js'].map(statusOf))).toEqual([
      200, 404, 404,
    ]);
  });
}
