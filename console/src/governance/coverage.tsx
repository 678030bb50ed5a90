import type { ReactNode } from 'react';
import { CoverageDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { domainLabel, domainsOf } from '../quality/scores';
import { formatCount, formatShare } from '../ui/format';
import { Panel, Table } from '../ui/page';
import { Empty, Loaded } from '../ui/states';

const MEASURES = [
  { title: 'With an owner', field: 'ownerCoverage' },
  { title: 'With a tier', field: 'tierCoverage' },
  { title: 'Edges with column lineage', field: 'columnLineageCoverage' },
] as const;

function Meter({ share }: { share: number | null | undefined }): ReactNode {
  return (
    <span className="meter">
      <span className="track">
        <span style={{ width: `${(share ?? 0) * 100}%` }} />
      </span>
      <span className="number">{formatShare(share)}</span>
    </span>
  );
}

export function Coverage(): ReactNode {
  const found = useRead(CoverageDocument, {});
  return (
    <Panel title="Coverage" note="by domain, today">
      <Loaded from={found}>
        {({ scorecard }) =>
          scorecard.length === 0 ? (
            <Empty>There are no datasets yet.</Empty>
          ) : (
            <Table columns={['Domain', 'Datasets', ...MEASURES.map(({ title }) => title)]}>
              {domainsOf(scorecard).map((domain) => {
                const score = scorecard.find((row) => row.domain === domain);
                return (
                  <tr key={domain}>
                    <td className="strong">{domainLabel(domain)}</td>
                    <td>{formatCount(score?.datasets)}</td>
                    {MEASURES.map(({ field }) => (
                      <td key={field}>
                        <Meter share={score?.[field]} />
                      </td>
                    ))}
                  </tr>
                );
              })}
            </Table>
          )
        }
      </Loaded>
    </Panel>
  );
}
