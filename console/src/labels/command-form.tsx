// Every change is made in two steps: a dry run says what it would do, and only then can it be applied.
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { CountsFragment, OutcomeFragment } from '../api/generated';
import { refresh } from '../api/queries';
import { plural, words } from '../ui/format';
import { Problem } from '../ui/states';

export type Send = (options: { reason: string; dryRun: boolean }) => Promise<{ outcome: OutcomeFragment | null }>;

interface CommandFormProps {
  send: Send;
  /** All that `send` depends on. A dry run counts only for as long as this is unchanged. */
  signature: string;
  needsReason?: boolean;
  onDone: () => void;
  children?: ReactNode;
}

function listCounts({ columns, datasets, jobs }: CountsFragment): string {
  const parts = Object.entries({ column: columns, dataset: datasets, job: jobs }).filter(([, count]) => count > 0);
  return new Intl.ListFormat('en-GB').format(parts.map(([noun, count]) => plural(count, noun)));
}

function Effect({ effect }: Pick<OutcomeFragment, 'effect'>): ReactNode {
  const changes = effect?.changes.filter(({ kind }) => kind !== 'COMMAND') ?? [];
  return (
    <div className="effect">
      <h3>Dry run: nothing has changed yet</h3>
      {changes.length === 0 && <p>No asset would gain or lose anything.</p>}
      {changes.map(({ kind, assets }) => (
        <p key={kind} className="row">
          <span className="grow">{words(kind)}</span> <strong>{listCounts(assets)}</strong>
        </p>
      ))}
    </div>
  );
}

export function CommandForm({ send, signature, needsReason, onDone, children }: CommandFormProps): ReactNode {
  const [reason, setReason] = useState('');
  const command = useMutation({
    async mutationFn({ dryRun }: { dryRun: boolean; signature: string }) {
      const { outcome } = await send({ reason: reason.trim(), dryRun });
      if (!outcome?.effect) throw new Error(outcome?.errors.map(({ message }) => message).join(' '));
      return outcome.effect;
    },
    onSuccess(_, { dryRun }) {
      if (dryRun) return;
      void refresh();
      onDone();
    },
  });
  const isCurrent = command.variables?.signature === signature;
  const effect = isCurrent ? command.data : undefined;

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!command.isPending) command.mutate({ dryRun: !effect, signature });
      }}
    >
      {children}
      <label className="field">
        {needsReason ? 'Reason' : 'Reason (optional)'}
        <input
          required={needsReason}
          placeholder="Kept in the audit trail"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
      </label>
      {isCurrent && command.error && <Problem>{command.error.message}</Problem>}
      <div role="status">{effect && <Effect effect={effect} />}</div>
      <div className="row end">
        <button type="button" className="button" onClick={onDone}>
          Cancel
        </button>
        <button type="submit" className="button primary" aria-disabled={command.isPending}>
          {command.isPending ? 'Working…' : effect ? 'Apply' : 'Preview'}
        </button>
      </div>
    </form>
  );
}
