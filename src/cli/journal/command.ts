import { buffer } from 'node:stream/consumers';
import { Command } from 'commander';
import { decode } from '../../../ingestors/formats/files/decode.js';
import { InvalidInput, messageOf } from '../../base/errors.js';
import { count, decodeText, listed } from '../../base/text.js';
import type { Erasure } from '../../client/generated.js';

import { type Accepted, call, type MutationOptions, withMutationOptions } from '../mutation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  listOption,
  reasonOption,
  timeOption,
} from '../options.js';
import { type FileOptions, outOption, save } from '../output.js';
import { notify, print, report } from '../terminal.js';
import { keyOption } from '../trust.js';
import type { VerifyOptions } from './verify.js';

const JOURNAL_KEY = '... on JournalKey { pem fingerprint verifierKey }';
const ROTATE = `mutation JournalKeyRotate($reason: String) {
  result: journalKeyRotate(reason: $reason) { errors { message } key { ${JOURNAL_KEY} } } }`;
const PRUNE = `mutation RunsPrune($before: DateTime!, $reason: String) {
  result: runsPrune(before: $before, reason: $reason) { errors { message } facts } }`;
const ERASURE = '... on ErasurePayload { errors { message } facts setAsideMessages rebuilds }';
const ERASE_TEXT = `mutation TextErase($texts: [String!]!, $reason: String!, $dryRun: Boolean) {
  result: textErase(texts: $texts, reason: $reason, dryRun: $dryRun) { ${ERASURE} } }`;
const ERASE_SECRETS = `mutation SecretsErase($reason: String!, $dryRun: Boolean) {
  result: secretsErase(reason: $reason, dryRun: $dryRun) { ${ERASURE} } }`;
const REPAIR = `mutation JournalRepair($reason: String!, $dryRun: Boolean) {
  result: journalRepair(reason: $reason, dryRun: $dryRun) { errors { message } restored accepted resumesPruning } }`;

type ReasonedOptions = ConnectionOptions & MutationOptions & { reason: string };

export function journalCommand(): Command {
  return new Command('journal')
    .description('verify, back up and restore the journal, and manage its signing key')
    .addCommand(
      clientCommand('key', 'print the public key that checkpoints and proofs are signed with, as PEM')
        .option('--all', 'then the keys that it has replaced')
        .option('--vkey', 'as a C2SP verifier key')
        .action(printKey),
    )
    .addCommand(
      clientCommand('checkpoint', 'print a signed checkpoint, for an auditor to keep')
        .addOption(outOption())
        .action(checkpoint),
    )
    .addCommand(
      clientCommand('verify', 'find a fact that was edited, removed or reordered')
        .argument('[export]', 'check this file, and ask no server')
        .addOption(listOption('--checkpoint <file>', 'one that you kept, which the journal must begin with', String))
        .addOption(keyOption())
        .addOption(jsonOption())
        .action(async (file: string | undefined, options: VerifyOptions) =>
          (await import('./verify.js')).verifyJournal(file, options),
        ),
    )
    .addCommand(
      clientCommand('export', 'write the journal and the feed as NDJSON, gzipped if the name ends in .gz')
        .addOption(outOption())
        .action(exportJournal),
    )
    .addCommand(
      clientCommand('import', 'fill an empty server from an export')
        .argument('<export>', 'the file, or - for standard input')
        .action(importJournal),
    )
    .addCommand(
      clientCommand('rotate', 'replace the signing key, and print the new public one')
        .addOption(reasonOption())
        .action(rotate),
    )
    .addCommand(
      clientCommand('prune', 'take from old events the large run facets that are only stored, for good')
        .addOption(timeOption('--before', 'those received before this time, or age such as 90d').makeOptionMandatory())
        .addOption(reasonOption())
        .action(prune),
    )
    .addCommand(
      withMutationOptions(clientCommand('erase', 'erase texts from every fact, for good'), { needsReason: true })
        .argument(
          '<text...>',
          "in any letter case; or - for one a line on standard input, which keeps them out of the shell's history",
        )
        .action(erase),
    )
    .addCommand(
      withMutationOptions(clientCommand('erase-secrets', 'erase the secrets and personal values that `doctor` lists'), {
        needsReason: true,
      }).action(eraseSecrets),
    )
    .addCommand(
      withMutationOptions(
        clientCommand('repair', 'mend what a refused erasure or pruning left behind in release 0.1'),
        {
          needsReason: true,
        },
      ).action(repair),
    );
}

async function printKey(options: ConnectionOptions & { all?: boolean; vkey?: boolean }): Promise<void> {
  const { journal } = await connect(options).graphql(
    `query Key { journal { key { ${JOURNAL_KEY} } retiredKeys { ${JOURNAL_KEY} } } }`,
  );
  const keys = [journal.key, ...(options.all ? journal.retiredKeys : [])];
  print(keys.map((key) => (options.vkey ? key.verifierKey : key.pem.trimEnd())));
}

async function checkpoint(options: ConnectionOptions & FileOptions): Promise<void> {
  const { journal } = await connect(options).graphql('query Checkpoint { journal { checkpoint } }');
  await save(options, journal.checkpoint, 'the checkpoint');
}

async function exportJournal(options: ConnectionOptions & FileOptions): Promise<void> {
  const zipped = await connect(options).download('/api/v1/journal');
  const whole = (async function* (): AsyncGenerator<Buffer> {
    try {
      yield* /\.gz$/i.test(options.out ?? '') ? zipped : decode(zipped);
    } catch (error) {
      throw new InvalidInput(
        `The export broke off, and is no backup. If it does so again, run \`headwater journal verify\`. ${messageOf(error)}`,
      );
    }
  })();
  await save(options, whole, 'the journal');
}

async function importJournal(file: string, options: ConnectionOptions): Promise<void> {
  const { openFile } = await import('./verify.js');
  const { facts, changes, root } = await connect(options).upload('/api/v1/journal', await openFile(file));
  print([
    `Imported ${count(Number(facts), 'fact')} and ${count(Number(changes), 'change')}, with the root ${String(root)}`,
  ]);
}

async function rotate(options: ConnectionOptions & { reason?: string }): Promise<void> {
  const { key } = await call(connect(options), ROTATE, { reason: options.reason });
  notify('Rotated. Give auditors this new key. They keep the old one for what it signed.');
  print([key.pem.trimEnd()]);
}

async function prune(options: ConnectionOptions & { before: string; reason?: string }): Promise<void> {
  const { facts } = await call(connect(options), PRUNE, { before: options.before, reason: options.reason });
  print([`Pruned ${count(facts, 'event')}.`]);
}

async function erase(given: string[], options: ReasonedOptions): Promise<void> {
  const texts =
    given.join() === '-'
      ? decodeText(await buffer(process.stdin), 'Standard input')
          .split(/\r?\n/)
          .map((line) => line.trim())
          .filter(Boolean)
      : given;
  if (texts.length === 0) throw new InvalidInput('Standard input holds no text to erase.');
  const { reason, dryRun } = options;
  reportErasure(await call(connect(options), ERASE_TEXT, { texts, reason, dryRun }), 'the text', options);
}

async function eraseSecrets(options: ReasonedOptions): Promise<void> {
  const { reason, dryRun } = options;
  reportErasure(
    await call(connect(options), ERASE_SECRETS, { reason, dryRun }),
    'secrets and personal values',
    options,
  );
}

function reportErasure(
  { facts, setAsideMessages, rebuilds }: Accepted<Erasure>,
  what: string,
  options: MutationOptions,
): void {
  const { dryRun = false } = options;
  const rebuilt = dryRun
    ? ' The graph would be derived again, with 503 for other requests meanwhile.'
    : ' The graph was derived again.';
  const messages = setAsideMessages > 0 ? ` and ${count(setAsideMessages, 'set-aside message')}` : '';
  report({ dryRun, facts, setAsideMessages, rebuilds }, options, () => [
    `${dryRun ? 'Dry run: would erase' : 'Erased'} ${what} from ${count(facts, 'fact')}${messages}.${rebuilds ? rebuilt : ''}`,
  ]);
}

async function repair(options: ReasonedOptions): Promise<void> {
  const { dryRun = false, reason } = options;
  const { restored, accepted, resumesPruning } = await call(connect(options), REPAIR, { reason, dryRun });
  const lost = `${count(accepted.length, 'fact')} whose text is lost (${listed(accepted.map(String))})`;
  report({ dryRun, restored, accepted, resumesPruning }, options, () => [
    `${dryRun ? 'Dry run: would restore' : 'Restored'} ${count(restored, 'fact')}.`,
    ...(accepted.length > 0 ? [`${dryRun ? 'Would accept' : 'Accepted'} ${lost}, on your word.`] : []),
    ...(resumesPruning ? ['Pruning had passed events by. After the repair, the next one takes them.'] : []),
    dryRun
      ? 'The graph would be derived again, with 503 for other requests meanwhile.'
      : 'The graph was derived again. `headwater journal verify` reports this repair from now on.',
  ]);
}
