import { createContext, useContext } from 'react';
import type { Role, ViewerQuery } from '../api/generated';
import { forgetCredential } from './credential';

export type Viewer = ViewerQuery['viewer'];

export const ViewerContext = createContext<Viewer | undefined>(undefined);

/** Only for leaving out buttons that would be refused. The server decides. */
export function useHasRole(...roles: Role[]): boolean {
  return useContext(ViewerContext)?.roles.some((role) => role === 'ADMIN' || roles.includes(role)) ?? false;
}

/** Loading the page again drops all that was read. */
export function signOut(): void {
  forgetCredential();
  location.reload();
}
