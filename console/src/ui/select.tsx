import type { ReactNode } from 'react';
import { go, useRoute } from '../shell/route';

interface SelectProps {
  label: string;
  parameter: string;
  chosen: string | undefined;
  values: Iterable<string>;
  /** The text of a first option, which drops the parameter. */
  none?: string;
}

/** A drop-down list that sets one parameter of this view's URL. */
export function Select({ label, parameter, chosen = '', values, none }: SelectProps): ReactNode {
  const route = useRoute();
  return (
    <label className="row">
      {label}
      <select value={chosen} onChange={({ target }) => go(route.with({ [parameter]: target.value || undefined }))}>
        {none !== undefined && <option value="">{none}</option>}
        {[...values].map((value) => (
          <option key={value} value={value}>
            {value}
          </option>
        ))}
      </select>
    </label>
  );
}
