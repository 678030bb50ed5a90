import type { ReactNode } from 'react';
import { ViewerDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { hasCode } from '../api/request';
import { Failure, Loading } from '../ui/states';
import { authorization } from './credential';
import { Door, SignIn } from './sign-in';
import { signOut, ViewerContext } from './viewer';

/** Shows its children to somebody who may read, and the way in to everybody else. */
export function Session({ problem, children }: { problem: string | undefined; children: ReactNode }): ReactNode {
  const { data, error, refetch } = useRead(ViewerDocument, {});
  if (hasCode(error, 'UNAUTHENTICATED')) {
    return <SignIn problem={problem ?? (authorization().authorization && error?.message)} />;
  }
  if (!data) {
    return error ? (
      <Door title="Headwater is not answering">
        <Failure error={error} retry={refetch} />
      </Door>
    ) : (
      <Loading />
    );
  }
  if (data.viewer.roles.every((role) => role === 'PRODUCER')) {
    return (
      <Door title="This credential cannot read">
        <p>
          You are signed in as <strong>{data.viewer.actor}</strong>. Ask an admin for the role <code>reader</code>.
        </p>
        <button type="button" className="button" onClick={signOut}>
          Sign out
        </button>
      </Door>
    );
  }
  return <ViewerContext.Provider value={data.viewer}>{children}</ViewerContext.Provider>;
}
