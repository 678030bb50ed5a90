import type { ReactNode } from 'react';
import { refOf } from '../api/assets';
import {
  DriftDocument,
  type DriftFilter,
  type DriftQuery,
  RenameConfirmDocument,
  RenameRejectDocument,
} from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { words } from '../ui/format';
import { AssetLink, Status, Time } from '../ui/marks';
import { Table } from '../ui/page';
import { Paged } from '../ui/states';
import { ReviewButton } from './review-button';

type SchemaChange = DriftQuery['drift']['nodes'][number];

const VERDICTS = [
  {
    verb: 'Confirm',
    operation: RenameConfirmDocument,
    explanation: "The new column keeps the old one's tags and owners.",
  },
  {
    verb: 'Reject',
    operation: RenameRejectDocument,
    explanation: "The new column loses the old one's tags and owners.",
  },
];

function Rename({ rename: { from, to, status } }: { rename: NonNullable<SchemaChange['rename']> }): ReactNode {
  return (
    <div className="row wrap small">
      <span className="quiet">
        Likely renamed from {from.name}: {words(status).toLowerCase()}
      </span>
      {status === 'AWAITING_REVIEW' &&
        VERDICTS.map(({ operation, ...verdict }) => (
          <ReviewButton
            key={verdict.verb}
            {...verdict}
            object={`the rename of ${from.name} to ${to.name}`}
            send={({ reason, dryRun }) => request(operation, { column: refOf(to), reason: reason || null, dryRun })}
          />
        ))}
    </div>
  );
}

export function DriftList({ filter }: { filter: DriftFilter }): ReactNode {
  const changes = usePages(
    ['drift', filter],
    async (after) => (await request(DriftDocument, { filter, first: 15, after })).drift,
  );
  return (
    <Paged from={changes} empty="No schema has changed here.">
      {(items) => (
        <Table columns={['When (UTC)', ...(filter.dataset ? [] : ['Dataset']), 'Change', 'Detail']}>
          {items.map(({ at, dataset, kind, breaking, column, before, after, rename }, index) => (
            <tr key={index}>
              <td className="fit">
                <Time at={at} />
              </td>
              {!filter.dataset && (
                <td>
                  <AssetLink asset={dataset} tab="schema" />
                </td>
              )}
              <td className="nowrap">
                {words(kind)} {breaking && <Status value="BREAKING" />}
              </td>
              <td>
                {kind !== 'RENAME_SUSPECTED' && <strong>{column?.name}</strong>}{' '}
                <code className="bare quiet">{[before, after].filter(Boolean).join(' → ')}</code>
                {rename && kind !== 'COLUMN_REMOVED' && <Rename rename={rename} />}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Paged>
  );
}
