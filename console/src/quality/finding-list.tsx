import { type ReactNode, useState } from 'react';
import { splitName } from '../api/assets';
import {
  FindingAcceptDocument,
  FindingAcknowledgeDocument,
  type FindingFilter,
  type FindingKind,
  FindingRejectDocument,
  FindingsDocument,
  type FindingsQuery,
  FindingWaiveDocument,
} from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { Owners } from '../labels/chips';
import { DAY, formatDate, iso, plural } from '../ui/format';
import { AssetLink, Status, Time } from '../ui/marks';
import { Paged } from '../ui/states';
import { ReviewButton } from './review-button';

type Finding = FindingsQuery['findings']['nodes'][number];

/** The kinds that the schema describes as open to accepting and rejecting. */
const REVIEWS: FindingKind[] = ['PERSONAL_DATA', 'VOLUME', 'BREAKING_CHANGE', 'SAME_DATASET'];

const VERDICTS = [
  {
    verb: 'Accept',
    operation: FindingAcceptDocument,
    explanation: 'Closes it as true. A personal column is tagged, and two names are merged.',
  },
  { verb: 'Reject', operation: FindingRejectDocument, explanation: 'Closes it as mistaken. It does not open again.' },
];
const ACKNOWLEDGE = {
  verb: 'Acknowledge',
  operation: FindingAcknowledgeDocument,
  explanation: 'Says that somebody is seeing to it.',
};

function Verdicts({ finding: { number: finding, kind, status } }: { finding: Finding }): ReactNode {
  const [until, setUntil] = useState(() => iso(Date.now() + 30 * DAY).slice(0, 10));
  if (!['OPEN', 'ACKNOWLEDGED', 'WAIVED'].includes(status)) return null;
  const verdicts = REVIEWS.includes(kind) ? VERDICTS : status === 'OPEN' ? [ACKNOWLEDGE] : [];
  return (
    <div className="row">
      {verdicts.map(({ operation, ...verdict }) => (
        <ReviewButton
          key={verdict.verb}
          {...verdict}
          object={`finding ${finding}`}
          send={({ reason, dryRun }) => request(operation, { finding, reason: reason || null, dryRun })}
        />
      ))}
      <ReviewButton
        verb="Waive"
        object={`finding ${finding}`}
        explanation="Sets it aside. It opens again on that day, unless its cause is gone."
        needsReason
        signature={until}
        send={(options) => request(FindingWaiveDocument, { finding, until: `${until}T00:00:00Z`, ...options })}
      >
        <label className="field">
          Until
          <input type="date" required value={until} onChange={({ target }) => setUntil(target.value)} />
        </label>
      </ReviewButton>
    </div>
  );
}

function WouldTag({ columns: { totalCount, nodes } }: { columns: Finding['wouldTag'] }): ReactNode {
  if (totalCount === null || totalCount < 2) return null;
  const names = nodes.map(({ name, dataset }) => `${splitName(dataset.name)[1]}.${name}`);
  return (
    <p className="quiet small">
      Accepting tags {plural(totalCount, 'column')}:{' '}
      {[...names, ...(totalCount > names.length ? ['…'] : [])].join(', ')}
    </p>
  );
}

function FindingRow({ finding }: { finding: Finding }): ReactNode {
  const { number, severity, status, rule, message, certain, asset, path, owners, openedAt, waivedUntil, runbook } =
    finding;
  return (
    <li className="row wrap top">
      <span className="severity">
        <Status value={severity} />
      </span>
      <div className="grow stack tight">
        <p>{message}</p>
        <WouldTag columns={finding.wouldTag} />
        {path.length > 1 && (
          <p className="quiet small">
            {path.map(({ name, column }) => splitName(name)[1] + (column ? `.${column}` : '')).join(' → ')}
          </p>
        )}
        <p className="facts quiet small">
          {asset && <AssetLink asset={asset} />}
          <span>
            #{number} {rule}
          </span>
          <Time at={openedAt} />
          {owners.length > 0 && <Owners owners={owners} />}
          {!certain && <Status value="POSSIBLE" />}
          {status !== 'OPEN' && <Status value={status} />}
          {waivedUntil && <span>until {formatDate(waivedUntil)}</span>}
          {runbook && /^https?:\/\//i.test(runbook) && (
            <a className="link" href={runbook} target="_blank" rel="noreferrer">
              Runbook
            </a>
          )}
        </p>
      </div>
      <Verdicts finding={finding} />
    </li>
  );
}

export function FindingList({ filter }: { filter: FindingFilter }): ReactNode {
  const findings = usePages(
    ['findings', filter],
    async (after) => (await request(FindingsDocument, { filter, after })).findings,
  );
  return (
    <Paged from={findings} empty="There are no findings here.">
      {(items) => (
        <ul className="rows">
          {items.map((finding) => (
            <FindingRow key={finding.number} finding={finding} />
          ))}
        </ul>
      )}
    </Paged>
  );
}
