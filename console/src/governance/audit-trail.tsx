import type { ReactNode } from 'react';
import { AuditDocument, type ChangeFilter } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { Owners, TagName } from '../labels/chips';
import { words } from '../ui/format';
import { AssetLink, Time } from '../ui/marks';
import { Table } from '../ui/page';
import { Paged } from '../ui/states';

export function AuditTrail({ filter, pageSize = 20 }: { filter: ChangeFilter; pageSize?: number }): ReactNode {
  const changes = usePages(
    ['audit', filter, pageSize],
    async (after) => (await request(AuditDocument, { filter, first: pageSize, after })).audit,
  );
  return (
    <Paged from={changes} empty="No such change has been recorded.">
      {(items) => (
        <Table columns={['Recorded (UTC)', 'Change', 'Asset', 'By']}>
          {items.map(({ cursor, recordedAt, kind, tag, owner, why, summary, asset, actor, reason }) => (
            <tr key={cursor}>
              <td className="fit">
                <Time at={recordedAt} />
              </td>
              <td>
                <span className="chips">
                  {words(kind)}
                  {tag && <TagName name={tag} />}
                  {owner && <Owners owners={[{ name: owner }]} />}
                  {why && <span className="quiet small">{words(why).toLowerCase()}</span>}
                </span>
                {summary && <p className="quiet small clamped">{summary}</p>}
              </td>
              <td>{asset && <AssetLink asset={asset} />}</td>
              <td>
                <span className="nowrap">{actor}</span>
                {reason && <q className="quiet small">{reason}</q>}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Paged>
  );
}
