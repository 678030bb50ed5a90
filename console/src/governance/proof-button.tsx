import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type ProofDirection, ProofExportDocument, type ProofFormat, type ProofSubject } from '../api/generated';
import { request } from '../api/request';
import { useHasRole } from '../session/viewer';
import { Dialog } from '../ui/dialog';
import { download } from '../ui/download';
import { formatCount, formatTime } from '../ui/format';
import { FileCheck } from '../ui/icons';
import { Problem } from '../ui/states';

const FORMATS = {
  DSSE: { title: 'Signed proof (JSON)', extension: 'proof.json', type: 'application/json' },
  HTML: { title: 'Report (HTML)', extension: 'html', type: 'text/html' },
  CSV: { title: 'Table (CSV)', extension: 'csv', type: 'text/csv' },
  PROV: { title: 'W3C PROV (JSON)', extension: 'prov.json', type: 'application/json' },
} satisfies Record<ProofFormat, unknown>;

interface ProofProps {
  of: ProofSubject;
  name: string;
  asOf?: string;
}

function ProofForm({ of, name, asOf }: ProofProps): ReactNode {
  const [format, setFormat] = useState<ProofFormat>('DSSE');
  const [direction, setDirection] = useState<ProofDirection | undefined>(of.asset ? 'DOWNSTREAM' : undefined);
  const [reason, setReason] = useState('');
  const exported = useMutation({
    async mutationFn() {
      const { proofExport } = await request(ProofExportDocument, {
        of,
        direction,
        asOf,
        format,
        reason: reason.trim() || null,
      });
      if (!proofExport?.proof) throw new Error(proofExport?.errors.map(({ message }) => message).join(' '));
      const { file, ...proof } = proofExport.proof;
      download(name, FORMATS[format].extension, FORMATS[format].type, file);
      return proof;
    },
  });

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!exported.isPending) exported.mutate();
      }}
    >
      <p className="quiet">
        The lineage {asOf ? `as of ${formatTime(asOf)} UTC` : 'as it stands'}, with the events that bear it out. Check
        the signed form offline with <code>headwater proof verify</code>.
      </p>
      <div className="row">
        {direction && (
          <label className="field grow">
            Direction
            <select value={direction} onChange={({ target }) => setDirection(target.value as ProofDirection)}>
              <option value="DOWNSTREAM">Where it goes</option>
              <option value="UPSTREAM">Where it comes from</option>
            </select>
          </label>
        )}
        <label className="field grow">
          Format
          <select value={format} onChange={({ target }) => setFormat(target.value as ProofFormat)}>
            {Object.entries(FORMATS).map(([value, { title }]) => (
              <option key={value} value={value}>
                {title}
              </option>
            ))}
          </select>
        </label>
      </div>
      <label className="field">
        Reason (optional)
        <input placeholder="Kept in the journal" value={reason} onChange={({ target }) => setReason(target.value)} />
      </label>
      {exported.error && <Problem>{exported.error.message}</Problem>}
      <div role="status">
        {exported.data && (
          <div className="effect">
            <h3>Exported at position {formatCount(exported.data.position)} of the journal</h3>
            <p>
              SHA-256 <code>{exported.data.digest}</code>
            </p>
          </div>
        )}
      </div>
      <div className="row end">
        <button type="submit" className="button primary" aria-disabled={exported.isPending}>
          {exported.isPending ? 'Signing…' : 'Download'}
        </button>
      </div>
    </form>
  );
}

export function ProofButton(props: ProofProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  if (!useHasRole('AUDITOR')) return null;
  return (
    <>
      <button type="button" className="button" onClick={() => setIsOpen(true)}>
        <FileCheck />
        Export proof
      </button>
      {isOpen && (
        <Dialog title="Export a proof" subject={props.name} onClose={() => setIsOpen(false)}>
          <ProofForm {...props} />
        </Dialog>
      )}
    </>
  );
}
