// What an empty server shows.
import { type ReactNode, useState } from 'react';
import { authorization } from '../session/credential';
import { Page, Panel } from '../ui/page';

const SERVER = new URL('.', location.href).href.replace(/\/$/, '');

function curlCommand(): string {
  const event = {
    eventType: 'COMPLETE',
    eventTime: new Date().toISOString(),
    run: { runId: '6f1c1f0e-5b1a-4c57-9a53-0d2f7c1e8a41' },
    job: { namespace: 'example', name: 'load_orders' },
    inputs: [{ namespace: 'example', name: 'raw.orders' }],
    outputs: [{ namespace: 'example', name: 'marts.orders' }],
  };
  const members = Object.entries(event).map(([name, value]) => `  "${name}": ${JSON.stringify(value)}`);
  const header = authorization().authorization ? ' -H "Authorization: Bearer $HEADWATER_API_KEY"' : '';
  return `curl ${SERVER}/api/v1/lineage${header} -d '{\n${members.join(',\n')}\n}'`;
}

function Recipe({ title, command }: { title: string; command: string }): ReactNode {
  const [label, setLabel] = useState('Copy');
  const copy = (): void =>
    void navigator.clipboard.writeText(command).then(
      () => setLabel('Copied'),
      () => setLabel('Select it to copy'),
    );
  // Browsers offer the clipboard only over https and on localhost.
  const button = isSecureContext && (
    <button type="button" className="button small" onClick={copy}>
      {label}
    </button>
  );
  return (
    <Panel title={title} actions={button}>
      <pre>{command}</pre>
    </Panel>
  );
}

export function FirstEvent(): ReactNode {
  const [curl] = useState(curlCommand);
  return (
    <div className="narrow">
      <Page
        title="Send your first event"
        lead="This server holds no lineage yet. This page changes as soon as some arrives."
      >
        <Recipe title="Try it with one OpenLineage event" command={curl} />
        <Recipe title="Load a dbt project" command={`headwater ingest dbt target/ --url ${SERVER}`} />
        <Recipe title="Report each run of dbt" command={`OPENLINEAGE_URL=${SERVER} dbt-ol build`} />
        <p className="quiet">
          Spark, Airflow and Flink send to the same URL. To look around first, run{' '}
          <code>headwater demo --port 5001</code>.
        </p>
      </Page>
    </div>
  );
}
