import type { ReactNode } from 'react';
import { EnvironmentsDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { useRoute } from '../shell/route';
import { Select } from '../ui/select';

/** The environment to which this view is narrowed, if any. */
export function useEnvironment(): string | undefined {
  return useRoute().get('environment') || undefined;
}

/** Shows only where there is a choice to make, or one to undo. */
export function EnvironmentChoice(): ReactNode {
  const chosen = useEnvironment();
  const names = new Set([...(useRead(EnvironmentsDocument, {}).data?.environments ?? []), ...(chosen ? [chosen] : [])]);
  if (names.size < 2 && !chosen) return null;
  return <Select label="Environment" parameter="environment" chosen={chosen} values={names} none="all" />;
}
