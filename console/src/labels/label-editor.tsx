import { type ReactNode, useId, useState } from 'react';
import { type Asset, fullName, refOf } from '../api/assets';
import {
  OwnersAddDocument,
  OwnersDocument,
  OwnersRemoveDocument,
  TagsAddDocument,
  TagsBlockDocument,
  TagsDocument,
  TagsRemoveDocument,
  TagsUnblockDocument,
} from '../api/generated';
import { useRead } from '../api/queries';
import { request } from '../api/request';
import { useHasRole } from '../session/viewer';
import { Dialog } from '../ui/dialog';
import { Tag } from '../ui/icons';
import { CommandForm, type Send } from './command-form';

const ACTIONS = [
  { title: 'Add a tag', field: 'Tag', operation: TagsAddDocument },
  { title: 'Remove a tag', field: 'Tag', operation: TagsRemoveDocument },
  { title: 'Block a tag', field: 'Tag', operation: TagsBlockDocument, onlyColumns: true },
  { title: 'Lift a block', field: 'Tag', operation: TagsUnblockDocument },
  { title: 'Assign an owner', field: 'Owner', operation: OwnersAddDocument },
  { title: 'Remove an owner', field: 'Owner', operation: OwnersRemoveDocument },
] as const;

type Action = (typeof ACTIONS)[number];

function LabelForm({ asset, onDone }: { asset: Asset; onDone: () => void }): ReactNode {
  const [action, setAction] = useState<Action>(ACTIONS[0]);
  const [label, setLabel] = useState('');
  const id = useId();
  const tags = useRead(TagsDocument, {}).data?.tags;
  const owners = useRead(OwnersDocument, {}, { enabled: action.field === 'Owner' }).data?.owners;
  const send: Send = ({ reason, dryRun }) => {
    const variables = { asset: refOf(asset), label: label.trim(), dryRun };
    return action.title === 'Block a tag'
      ? request(action.operation, { ...variables, reason })
      : request(action.operation, { ...variables, reason: reason || null });
  };

  return (
    <CommandForm
      send={send}
      signature={`${action.title}: ${label}`}
      needsReason={action.title === 'Block a tag'}
      onDone={onDone}
    >
      <div className="options" role="radiogroup" aria-label="What to do">
        {ACTIONS.filter((one) => asset.__typename === 'Column' || !('onlyColumns' in one)).map((one) => (
          <label key={one.title}>
            <input type="radio" name={id} checked={one === action} onChange={() => setAction(one)} />
            {one.title}
          </label>
        ))}
      </div>
      <label className="field">
        {action.field}
        <input required list={id} autoComplete="off" value={label} onChange={({ target }) => setLabel(target.value)} />
      </label>
      <datalist id={id}>
        {(action.field === 'Tag' ? tags : owners)?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </CommandForm>
  );
}

export function LabelEditor({ asset, isCompact }: { asset: Asset; isCompact?: boolean }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  if (!useHasRole('STEWARD')) return null;
  return (
    <>
      <button
        type="button"
        className={isCompact ? 'icon-button' : 'button'}
        aria-label={`Edit labels of ${asset.name}`}
        title="Tag, block or assign an owner"
        onClick={() => setIsOpen(true)}
      >
        <Tag />
        {!isCompact && 'Edit labels'}
      </button>
      {isOpen && (
        <Dialog title="Tags and owners" subject={fullName(asset)} onClose={() => setIsOpen(false)}>
          <LabelForm asset={asset} onDone={() => setIsOpen(false)} />
        </Dialog>
      )}
    </>
  );
}
