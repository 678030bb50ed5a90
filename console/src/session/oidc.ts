// The authorization code flow with PKCE, as a public client.
import * as oauth from 'oauth4webapi';
import { keepCredential } from './credential';

interface OidcSettings {
  issuer: string;
  audience: string;
  clientId: string;
  scope: string;
  authorizationEndpoint: string;
  tokenEndpoint: string;
  algorithms: string[];
}

interface Attempt {
  state: string;
  verifier: string;
  /** The view to come back to. */
  hash: string;
}

/** The server puts these in the page, since nothing can be asked of the API before signing in. */
export const settings: { oidc?: OidcSettings; oidcError?: string } = JSON.parse(
  document.querySelector<HTMLElement>('#console')?.dataset.settings ?? '{}',
);

const ATTEMPT_KEY = 'headwater.sign-in';
const REDIRECT_URI = location.origin + location.pathname;

export async function beginSignIn({ audience, clientId, scope, authorizationEndpoint }: OidcSettings): Promise<void> {
  if (!isSecureContext) throw new Error('Single sign-on needs the console to be served over https.');
  const attempt: Attempt = {
    state: oauth.generateRandomState(),
    verifier: oauth.generateRandomCodeVerifier(),
    hash: location.hash,
  };
  const url = new URL(authorizationEndpoint);
  const parameters = {
    response_type: 'code',
    client_id: clientId,
    redirect_uri: REDIRECT_URI,
    scope,
    // Some issuers give a JWT only when asked for an audience. The others ignore this.
    audience,
    state: attempt.state,
    code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify(attempt));
  location.assign(url);
}

/** If the issuer has just sent the browser back, trades its code for a token. */
export async function finishSignIn(): Promise<void> {
  const { oidc } = settings;
  const answer = new URLSearchParams(location.search);
  if (!oidc || !(answer.has('code') || answer.has('error'))) return;
  const attempt: Attempt | null = JSON.parse(sessionStorage.getItem(ATTEMPT_KEY) ?? 'null');
  sessionStorage.removeItem(ATTEMPT_KEY);
  history.replaceState(null, '', REDIRECT_URI + (attempt?.hash ?? ''));
  if (!attempt) throw new Error('This sign-in was not begun in this tab.');

  const server = {
    issuer: oidc.issuer,
    token_endpoint: oidc.tokenEndpoint,
    id_token_signing_alg_values_supported: oidc.algorithms,
  };
  const client = { client_id: oidc.clientId };
  try {
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      oauth.validateAuthResponse(server, client, answer, attempt.state),
      REDIRECT_URI,
      attempt.verifier,
      // The server passes on a plain http endpoint only if it is on loopback.
      { [oauth.allowInsecureRequests]: true },
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, response);
    keepCredential(tokens.access_token, { onDevice: false });
  } catch (error) {
    const isRefusal = error instanceof oauth.AuthorizationResponseError || error instanceof oauth.ResponseBodyError;
    throw isRefusal ? new Error(`The issuer refused: ${error.error_description ?? error.error}`) : error;
  }
}
