import type { ReactNode } from 'react';
import type { DatasetName } from '../api/assets';
import { HealthDocument, type IncidentFragment } from '../api/generated';
import { useRead } from '../api/queries';
import { Incident, RootCause } from '../operations/root-cause';
import { FindingList } from '../quality/finding-list';
import { Capped } from '../ui/capped';
import { Status, Time } from '../ui/marks';
import { Panel, Table } from '../ui/page';
import { Empty, Loaded } from '../ui/states';

function Problems({ incidents }: { incidents: IncidentFragment[] }): ReactNode {
  if (incidents.length === 0) return <Empty>Nothing is wrong with it, or with what it is made from.</Empty>;
  return (
    <Capped items={incidents} atFirst={4}>
      {(shown) => (
        <ul className="rows">
          {shown.map((incident, index) => (
            <li key={index}>
              <Incident incident={incident} />
            </li>
          ))}
        </ul>
      )}
    </Capped>
  );
}

export function HealthTab({ dataset }: { dataset: DatasetName }): ReactNode {
  const found = useRead(HealthDocument, dataset, { poll: true });
  const { problems = [], upstreamProblems = [], tests = [] } = found.data?.dataset?.health ?? {};
  const incidents = [...problems, ...upstreamProblems];
  return (
    <>
      <div className="grid">
        <div className="stack wide">
          <Panel title="Problems" note="here and upstream">
            <Loaded from={found}>{() => <Problems incidents={incidents} />}</Loaded>
          </Panel>

          <Panel title="Tests">
            <Loaded from={found}>
              {() =>
                tests.length === 0 ? (
                  <Empty>No run has reported a test of it.</Empty>
                ) : (
                  <Table columns={['Result', 'Test', 'Found', 'Reported (UTC)']}>
                    {tests.map(({ name, passed, warnsOnly, actual, at }) => (
                      <tr key={name}>
                        <td>
                          <Status value={passed ? 'PASSED' : warnsOnly ? 'WARNING' : 'FAILED'} />
                        </td>
                        <td>{name}</td>
                        <td>{actual}</td>
                        <td>
                          <Time at={at} />
                        </td>
                      </tr>
                    ))}
                  </Table>
                )
              }
            </Loaded>
          </Panel>
        </div>
        {incidents.length > 0 && <RootCause dataset={dataset} />}
      </div>
      <Panel title="Findings">
        <FindingList filter={{ asset: { dataset }, statuses: ['OPEN', 'ACKNOWLEDGED', 'WAIVED'] }} />
      </Panel>
    </>
  );
}
