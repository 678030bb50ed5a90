import type { ReactNode } from 'react';
import { type RunFilter, RunsDocument } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { formatDuration } from '../ui/format';
import { AssetLink, Status, Time } from '../ui/marks';
import { Table } from '../ui/page';
import { Paged } from '../ui/states';

export function RunList({ filter, empty }: { filter: RunFilter; empty: string }): ReactNode {
  const runs = usePages(['runs', filter], async (after) => (await request(RunsDocument, { filter, after })).runs, {
    poll: true,
  });
  return (
    <Paged from={runs} empty={empty}>
      {(items) => (
        <Table columns={['State', 'Job', 'Started (UTC)', 'Took']}>
          {items.map(({ id, state, job, startedAt, endedAt, error }) => (
            <tr key={id}>
              <td className="fit">
                <Status value={state} />
              </td>
              <td>
                <AssetLink asset={job} />
                {error && <p className="error-text">{error.message}</p>}
              </td>
              <td>
                <Time at={startedAt} />
              </td>
              <td className="quiet nowrap">{endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt))}</td>
            </tr>
          ))}
        </Table>
      )}
    </Paged>
  );
}
