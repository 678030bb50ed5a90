import type { ReactNode } from 'react';
import { EnvironmentsDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { go, useRoute } from '../shell/route';

/** The environment to which this view is narrowed, if any. */
export function useEnvironment(): string | undefined {
  return useRoute().get('environment') || undefined;
}

/** Shows only where there is a choice to make, or one to undo. */
export function EnvironmentChoice(): ReactNode {
  const [route, chosen] = [useRoute(), useEnvironment()];
  const names = new Set([...(useRead(EnvironmentsDocument, {}).data?.environments ?? []), ...(chosen ? [chosen] : [])]);
  if (names.size < 2 && !chosen) return null;
  return (
    <label className="row">
      Environment
      <select
        value={chosen ?? ''}
        onChange={({ target }) => go(route.with({ environment: target.value || undefined }))}
      >
        <option value="">all</option>
        {[...names].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
