import type { ReactNode } from 'react';
import type { DatasetName } from '../api/assets';
import { type IncidentFragment, RootCauseDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { Owners } from '../labels/chips';
import { Capped } from '../ui/capped';
import { plural } from '../ui/format';
import { AssetLink, Status, Time } from '../ui/marks';
import { Panel } from '../ui/page';
import { Empty, Loaded } from '../ui/states';

export function Incident({ incident, note }: { incident: IncidentFragment; note?: string }): ReactNode {
  const { kind, dataset, message, at, owners } = incident;
  return (
    <div className="stack tight">
      <div className="row wrap">
        <Status value={kind} />
        <AssetLink asset={dataset} tab="health" />
      </div>
      <p className="clamped" title={message}>
        {message}
      </p>
      <p className="facts quiet small">
        <Time at={at} />
        {note && <span>{note}</span>}
        {owners.length > 0 && <Owners owners={owners} />}
      </p>
    </div>
  );
}

export function RootCause({ dataset, asOf }: { dataset: DatasetName; asOf?: string }): ReactNode {
  const found = useRead(RootCauseDocument, { of: dataset, asOf }, { poll: true });
  return (
    <Panel title="Root cause" note={`of ${dataset.name}${asOf ? ', when the run ended' : ''}`}>
      <Loaded from={found}>
        {({ rootCause }) =>
          rootCause?.causes.length ? (
            <>
              <Capped items={rootCause.causes} atFirst={4}>
                {(causes) => (
                  <ol className="rows ranked">
                    {causes.map(({ incident, depth, isSymptom }, index) => (
                      <li key={index}>
                        <Incident
                          incident={incident}
                          note={`${depth > 0 ? `${plural(depth, 'step')} upstream` : 'Here'}${isSymptom ? ', perhaps only a symptom' : ''}`}
                        />
                      </li>
                    ))}
                  </ol>
                )}
              </Capped>
              {rootCause.rerun.length > 0 && (
                <div className="footer">
                  <Capped items={rootCause.rerun} atFirst={5}>
                    {(jobs) => (
                      <div className="padded stack tight">
                        <h3>Then run again, in this order</h3>
                        {jobs.map((job) => (
                          <AssetLink key={`${job.namespace} ${job.name}`} asset={job} />
                        ))}
                      </div>
                    )}
                  </Capped>
                </div>
              )}
            </>
          ) : (
            <Empty>Nothing has happened upstream since its last good run.</Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
