import type { ReactNode } from 'react';
import { type DatasetName, pageOf } from '../api/assets';
import { DatasetColumnsDocument } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { Owners, Tags } from '../labels/chips';
import { LabelEditor } from '../labels/label-editor';
import { plural } from '../ui/format';
import { Crosshair } from '../ui/icons';
import { Panel, Table } from '../ui/page';
import { Paged } from '../ui/states';

/** These are in the heading, and would repeat on every row. */
const OF_THE_DATASET = /^(?:domain|purpose):/;

export function ColumnsTab({ dataset }: { dataset: DatasetName }): ReactNode {
  const columns = usePages(
    ['columns', dataset],
    async (after) => (await request(DatasetColumnsDocument, { ...dataset, after })).dataset?.columns,
  );
  const count = columns.firstPage?.totalCount;
  return (
    <Panel
      title={count ? plural(count, 'column') : 'Columns'}
      note="A tag in outline is inherited, and one with ? is possible. Click it to see why."
    >
      <Paged from={columns} empty="No schema or column lineage has named a column of it.">
        {(items) => (
          <Table columns={['Column', 'Type', 'Tags', 'Owners', '']}>
            {items.map((column) => (
              <tr key={column.name}>
                <td>
                  <a className="strong" href={pageOf(column)}>
                    {column.name}
                  </a>
                  {column.description && <p className="quiet small">{column.description}</p>}
                </td>
                <td className="quiet">
                  {column.inSchema ? <code className="bare">{column.type}</code> : 'Only in lineage'}
                  {column.nullable === false && <span className="small"> not null</span>}
                </td>
                <td>
                  <Tags
                    asset={column}
                    tags={column.tags.filter(({ name }) => !OF_THE_DATASET.test(name))}
                    possible={column.possibleTags}
                    blocks={column.blocks}
                    ruledOut={column.ruledOut}
                  />
                </td>
                <td>
                  <Owners owners={column.owners} />
                </td>
                <td className="actions">
                  <a
                    className="icon-button"
                    href={pageOf(column, 'impact')}
                    aria-label={`Impact of ${column.name}`}
                    title="Impact"
                  >
                    <Crosshair />
                  </a>
                  <LabelEditor asset={column} isCompact />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </Panel>
  );
}
