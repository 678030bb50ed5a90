import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ViewerDocument } from '../api/generated';
import { cache } from '../api/queries';
import { request } from '../api/request';
import logo from '../shell/logo.svg';
import { useTitle } from '../shell/route';
import { Problem } from '../ui/states';
import { keepCredential } from './credential';
import { beginSignIn, settings } from './oidc';

export function Door({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <main className="door">
      <div className="door-card stack">
        <img src={logo} alt="" width={44} height={44} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

export function SignIn({ problem }: { problem: string | undefined }): ReactNode {
  const { oidc, oidcError } = settings;
  const [key, setKey] = useState('');
  const [onDevice, setOnDevice] = useState(false);
  const withIssuer = useMutation({ mutationFn: beginSignIn });
  const withKey = useMutation({
    async mutationFn(credential: string) {
      if (!/^[!-~]+$/.test(credential)) throw new Error('A key has no spaces or accents.');
      await request(ViewerDocument, {}, { authorization: `Bearer ${credential}` });
      keepCredential(credential, { onDevice });
      await cache.resetQueries();
    },
  });
  const message = withKey.error?.message ?? withIssuer.error?.message ?? problem ?? oidcError;

  return (
    <Door title="Sign in to Headwater">
      {message && <Problem>{message}</Problem>}
      {oidc && (
        <>
          <button type="button" className="button primary" onClick={() => withIssuer.mutate(oidc)}>
            Sign in with {new URL(oidc.issuer).host}
          </button>
          <p className="divider">or</p>
        </>
      )}
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          withKey.mutate(key.trim());
        }}
      >
        <label className="field">
          API key
          <input
            type="password"
            required
            autoFocus={!oidc}
            autoComplete="current-password"
            placeholder="hw_…"
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </label>
        <label className="check">
          <input type="checkbox" checked={onDevice} onChange={({ target }) => setOnDevice(target.checked)} />
          Stay signed in on this device
        </label>
        <button type="submit" className={oidc ? 'button' : 'button primary'} disabled={withKey.isPending}>
          Sign in with the key
        </button>
      </form>
      <p className="quiet small">
        An admin makes keys with <code>headwater key create</code>.
      </p>
    </Door>
  );
}
