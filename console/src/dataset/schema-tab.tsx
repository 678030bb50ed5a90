import type { ReactNode } from 'react';
import type { DatasetName } from '../api/assets';
import { type SchemaFieldFragment, SchemaVersionsDocument } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { DriftList } from '../quality/drift-list';
import { plural, words } from '../ui/format';
import { ChevronRight } from '../ui/icons';
import { Status, Time } from '../ui/marks';
import { Panel, Table } from '../ui/page';
import { Paged } from '../ui/states';

type Field = SchemaFieldFragment;

function typeOf({ type, nullable }: Field): string {
  return `${type ?? ''}${nullable === false ? ' not null' : ''}`;
}

/** One version's columns, marked where they differ from the version before. */
function Fields({ fields, before = fields }: { fields: Field[]; before: Field[] | undefined }): ReactNode {
  const typesIn = (version: Field[]): Map<string, string> =>
    new Map(version.map((field) => [field.name, typeOf(field)]));
  const [types, oldTypes] = [typesIn(fields), typesIn(before)];
  return (
    <Table columns={['Column', 'Type', 'Since the version before']}>
      {[...new Set([...types.keys(), ...oldTypes.keys()])].map((name) => {
        const [type, oldType] = [types.get(name), oldTypes.get(name)];
        const change = type === undefined ? 'REMOVED' : oldType === undefined ? 'ADDED' : 'CHANGED';
        return (
          <tr key={name}>
            <td>{type === undefined ? <del>{name}</del> : name}</td>
            <td className="quiet">
              <code className="bare">{[...new Set([oldType, type])].filter(Boolean).join(' → ')}</code>
            </td>
            <td>{type !== oldType && <Status value={change} />}</td>
          </tr>
        );
      })}
    </Table>
  );
}

export function SchemaTab({ dataset }: { dataset: DatasetName }): ReactNode {
  const versions = usePages(
    ['schemas', dataset],
    async (after) => (await request(SchemaVersionsDocument, { ...dataset, after })).dataset?.schemaVersions,
  );
  return (
    <>
      <Panel title="Schema changes">
        <DriftList filter={{ dataset }} />
      </Panel>
      <Panel title="Versions">
        <Paged from={versions} empty="Nothing has reported its schema.">
          {(items) =>
            items.map(({ number, at, source, fields }, index) => (
              <details key={number} open={index === 0}>
                <summary>
                  <ChevronRight className="chevron" />
                  <strong>Version {number}</strong>
                  <span className="quiet grow">
                    {plural(fields.length, 'column')}, from {source.name ?? words(source.kind).toLowerCase()}
                  </span>
                  <Time at={at} />
                </summary>
                <Fields fields={fields} before={items[index + 1]?.fields} />
              </details>
            ))
          }
        </Paged>
      </Panel>
    </>
  );
}
