import { type ReactNode, useState } from 'react';
import { CommandForm, type Send } from '../labels/command-form';
import { useHasRole } from '../session/viewer';
import { Dialog } from '../ui/dialog';

interface ReviewProps {
  verb: string;
  /** What is judged, such as `finding 12`. */
  object: string;
  explanation: string;
  send: Send;
  signature?: string;
  needsReason?: boolean;
  children?: ReactNode;
}

/** A verdict on a finding or a likely rename. */
export function ReviewButton({ verb, object, explanation, signature = '', ...form }: ReviewProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  if (!useHasRole('STEWARD', 'APPROVER')) return null;
  return (
    <>
      <button type="button" className="button small" aria-label={`${verb} ${object}`} onClick={() => setIsOpen(true)}>
        {verb}
      </button>
      {isOpen && (
        <Dialog title={`${verb} ${object}`} subject={explanation} onClose={() => setIsOpen(false)}>
          <CommandForm {...form} signature={signature} onDone={() => setIsOpen(false)} />
        </Dialog>
      )}
    </>
  );
}
