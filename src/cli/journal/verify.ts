import { open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { linesOf } from '../../../ingestors/formats/files/lines.js';
import { unreadable } from '../../../ingestors/formats/files/sources.js';
import { mapAll } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { count, listed } from '../../base/text.js';
import { ExportCheck, type RecordedRepair } from '../../features/backup/check-export.js';
import type { ExportHeader } from '../../features/backup/export-format.js';
import { publicKeysIn } from '../../store/journal/public-keys.js';
import { openCheckpoint } from '../../verifier/checkpoint.js';
import { VerificationError } from '../../verifier/failure.js';
import { type ConnectionOptions, connect, type OutputOptions } from '../options.js';
import { report, style } from '../terminal.js';
import { indent, more } from '../text.js';
import { readCheckpoint, readKeys } from '../trust.js';

export interface VerifyOptions extends ConnectionOptions, OutputOptions {
  checkpoint?: string[];
  key?: string[];
}

const MOST_PROBLEMS = 20;
const REPAIR = 'An admin can mend that with `headwater journal repair --reason TEXT`.';

export async function openFile(path: string): Promise<Readable> {
  if (path === '-') return process.stdin;
  try {
    const file = await open(path);
    if (!(await file.stat()).isDirectory()) return file.createReadStream();
    await file.close();
    throw new Error('it is a folder');
  } catch (error) {
    throw new InvalidInput(`Cannot read ${path}: ${unreadable(path, error).message}.`);
  }
}

/** `keys` are the auditor's own, if some were given. */
function problemWithCheckpoint(header: ExportHeader, keys: Parameters<typeof openCheckpoint>[1]): string | undefined {
  if (header.checkpoint === null) return `The server would not sign a checkpoint: ${header.problem}`;
  try {
    const trusted = keys.length > 0 ? keys : publicKeysIn(header.keys.join(''), "The export's key");
    const { origin, size, root } = openCheckpoint(header.checkpoint, trusted);
    const agrees = origin === header.origin && size === header.facts && root.toString('base64') === header.root;
    return agrees ? undefined : 'The signed checkpoint is not of these facts.';
  } catch (error) {
    if (error instanceof VerificationError) return error.message;
    throw error;
  }
}

function describeRepair({ position, actor, receivedAt, reason, restored, accepted }: RecordedRepair): string[] {
  const lines = [`Fact ${position} is a repair by ${actor} at ${receivedAt}: ${reason ?? 'no reason given'}`];
  if (restored.length > 0) lines.push(`  It restored ${count(restored.length, 'fact')}, as their digests prove.`);
  if (accepted.length > 0) {
    const facts = `${count(accepted.length, 'altered fact')} (${listed(accepted.map(String))})`;
    lines.push(style.yellow(`  It accepted ${facts}. Only that repair says that nobody edited them.`));
  }
  return lines;
}

/** Works out every hash on this machine, so the server is not taken at its word. */
export async function verifyJournal(file: string | undefined, options: VerifyOptions): Promise<void> {
  const keys = await readKeys(options.key ?? []);
  const kept = await mapAll(options.checkpoint ?? [], (path) => readCheckpoint(path, keys));
  const problems: string[] = [];
  const check = new ExportCheck((problem) => problems.push(problem), kept);
  const chunks = await (file === undefined
    ? connect(options).download('/api/v1/journal', { unchecked: 'true' })
    : openFile(file));
  const items = check.read(linesOf(chunks, LIMITS.exportLineBytes));
  while (!(await items.next()).done);

  const header = check.header as ExportHeader;
  const unsigned = problemWithCheckpoint(header, keys);
  if (unsigned) problems.push(unsigned);
  const { origin, facts, root } = header;
  const { erased, repairs, repairable } = check;
  const verdict = { verified: problems.length === 0, origin, facts, root, erased, repairs, repairable, problems };
  if (!verdict.verified) process.exitCode = 1;
  report(verdict, options, (shown) => {
    if (!shown.verified) {
      const first = shown.problems.slice(0, MOST_PROBLEMS);
      return [
        style.red('The journal does not verify.'),
        ...indent([...first, ...more(first.length, problems.length, '(--json lists all)')]),
        ...indent(shown.repairs.flatMap(describeRepair)),
        ...(shown.repairable > 0
          ? [`A refused erasure in release 0.1 may have changed ${count(shown.repairable, 'fact')}. ${REPAIR}`]
          : []),
      ];
    }
    const notes = kept.map(({ size }) => `It begins with the ${count(size, 'fact')} of your checkpoint.`);
    if (kept.length === 0) {
      notes.push(
        style.dim('Only a checkpoint that you kept can show that it was not rewritten whole: --checkpoint FILE.'),
      );
    }
    if (shown.erased > 0) notes.unshift(`Text was erased from ${count(shown.erased, 'fact')}, as the journal records.`);
    return [
      `${style.green('The journal verifies:')} ${count(facts, 'fact')}, with the root ${shown.root}`,
      ...indent([...shown.repairs.flatMap(describeRepair), ...notes]),
    ];
  });
}
