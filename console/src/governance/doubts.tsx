// Where a tag stops being certain, with the doubts that would settle most first.
import { type ReactNode, useState } from 'react';
import { fullName } from '../api/assets';
import { type DoubtFragment, DoubtsDocument } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { SettleForm } from '../labels/settle-form';
import { useHasRole } from '../session/viewer';
import { Dialog } from '../ui/dialog';
import { plural } from '../ui/format';
import { AssetLink } from '../ui/marks';
import { Panel, Table } from '../ui/page';
import { Paged } from '../ui/states';

export function Doubts({ tag }: { tag: string }): ReactNode {
  const doubts = usePages(
    ['doubts', tag],
    async (after) => (await request(DoubtsDocument, { tag, after })).diagnosis.doubts,
  );
  const [open, setOpen] = useState<DoubtFragment>();
  const maySettle = useHasRole('STEWARD');
  const close = (): void => setOpen(undefined);
  return (
    <Panel title="Doubts" note="those that would settle most first">
      <Paged from={doubts} empty={`Wherever ${tag} may be, it is certain.`}>
        {(items) => (
          <Table columns={['Where it begins', 'Why', 'Reaches', '']}>
            {items.map((doubt) => (
              <tr key={`${doubt.asset.namespace} ${fullName(doubt.asset)}`}>
                <td>
                  <AssetLink asset={doubt.asset} />
                </td>
                <td>{doubt.reason}</td>
                <td className="quiet">
                  {plural(doubt.reach.columns, 'column')} in {plural(doubt.reach.datasets, 'dataset')}
                </td>
                <td className="actions">
                  {maySettle && (
                    <button
                      type="button"
                      className="button"
                      aria-label={`Settle ${fullName(doubt.asset)}`}
                      onClick={() => setOpen(doubt)}
                    >
                      Settle
                    </button>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
      {open && (
        <Dialog title={`Is ${open.tag} here?`} subject={fullName(open.asset)} onClose={close}>
          <div className="stack">
            <p className="notice">{open.reason}</p>
            <SettleForm tag={open.tag} assets={[open.asset]} onDone={close} />
          </div>
        </Dialog>
      )}
    </Panel>
  );
}
