import { hash } from 'node:crypto';
import { Command, Option } from 'commander';
import { isDefined } from '../base/collections.js';
import { InvalidInput, messageOf } from '../base/errors.js';
import { readTextFile } from '../base/files.js';
import { count } from '../base/text.js';
import type { Client } from '../client/client.js';
import type { RunFilter } from '../client/generated.js';
import type { IssuedProof } from '../features/proofs/issue.js';
import { PROOF_FORMATS, type ProofFormat } from '../features/proofs/views/formats.js';
import { ProofIndex, rulesOf, titleOf } from '../features/proofs/views/words.js';
import { keyFingerprintOf } from '../store/journal/public-keys.js';
import type { SignedEnvelope } from '../verifier/dsse.js';
import { VerificationError } from '../verifier/failure.js';
import { type Proof, VERSION } from '../verifier/format.js';
import { type AssetOptions, assetCommand, findAsset } from './assets.js';
import {
  connect,
  jsonOption,
  numberOption,
  type OutputOptions,
  parseTag,
  reasonOption,
  TIME_HELP,
  timeOption,
} from './options.js';
import { type FileOptions, formatOf, formatOption, outOption, save } from './output.js';
import { report, style } from './terminal.js';
import { indent, table, time } from './text.js';
import { keyOption, readKeys } from './trust.js';

interface ExportOptions extends AssetOptions, FileOptions<ProofFormat> {
  tag?: string;
  run?: string;
  upstream?: boolean;
  downstream?: boolean;
  asOf?: string;
  since?: string;
  depth?: number;
  reason?: string;
}

const POSSIBLE_SHOWN = 10;
const VIEWS: ProofFormat[] = ['html', 'csv', 'prov'];
const RUNS = 'query Runs($filter: RunFilter) { runs(filter: $filter, first: 2) { nodes { id job { name } } } }';

export function proofCommand(): Command {
  return new Command('proof')
    .description('export and verify signed proofs of lineage')
    .addCommand(
      assetCommand('export', 'export a proof for a column, a dataset, a tag or a run')
        .argument('[asset]', 'a column or dataset; or a job, for its newest completed run')
        .option('--tag <tag>', 'start from all that this tag is declared on', parseTag)
        .option('--run <id>', "a run, by its producer's id")
        .addOption(new Option('--upstream', 'where it comes from (the default for a run)').conflicts('downstream'))
        .option('--downstream', 'where it goes (the default otherwise)')
        .addOption(timeOption('--as-of', 'for this time, or the end of a period'))
        .addOption(timeOption('--since', 'for a period from this time'))
        .addOption(numberOption('--depth', 'at most this many hops'))
        .addOption(reasonOption())
        .addOption(outOption())
        .addOption(formatOption(PROOF_FORMATS))
        .addHelpText('after', `\n${TIME_HELP}`)
        .action(exportProof),
    )
    .addCommand(
      new Command('verify')
        .description('check a proof, with no server')
        .argument('<file>')
        .addOption(keyOption().makeOptionMandatory())
        .addOption(jsonOption())
        .action(verify),
    )
    .addCommand(
      new Command('view')
        .description('check a proof and write it as an HTML report, CSV or PROV-JSON, with no server')
        .argument('<file>')
        .addOption(keyOption().makeOptionMandatory())
        .addOption(outOption())
        .addOption(formatOption(VIEWS))
        .action(view),
    );
}

async function subjectOf(
  client: Client,
  name: string | undefined,
  options: ExportOptions,
): Promise<Record<string, string>> {
  const { tag, run: runId, asOf } = options;
  if (tag !== undefined && name === undefined && runId === undefined) return { tag };
  if (tag !== undefined || (name ?? runId) === undefined) {
    throw new InvalidInput('Name one asset, or use one of --tag and --run.');
  }
  const asset =
    name === undefined
      ? undefined
      : await findAsset(client, name, runId === undefined ? options : { ...options, kind: 'job' });
  if (asset && asset.type !== 'Job') return { id: asset.id };

  const job = asset && { namespace: asset.namespace, name: asset.name };
  const filter: RunFilter = runId === undefined ? { job, states: ['COMPLETED'], until: asOf } : { job, runId };
  const [run, other] = (await client.graphql(RUNS, { filter })).runs.nodes;
  if (!run) {
    throw new InvalidInput(
      runId === undefined ? `No run of ${job?.name} has completed.` : `No run has the id ${runId}.`,
    );
  }
  if (other && runId !== undefined) {
    throw new InvalidInput(`Both ${run.job.name} and ${other.job.name} have a run with that id. Name the job too.`);
  }
  return { run: run.id };
}

async function exportProof(name: string | undefined, options: ExportOptions): Promise<void> {
  const client = connect(options);
  const { upstream, downstream, asOf, since, depth, reason } = options;
  const direction = upstream ? 'UPSTREAM' : downstream ? 'DOWNSTREAM' : undefined;
  const format = formatOf(options, PROOF_FORMATS);
  const asked = { ...(await subjectOf(client, name, options)), direction, asOf, since, depth, reason, format };
  await save(
    options,
    await client.download('/api/v1/proof', asked),
    format === 'dsse' ? 'the signed proof' : 'an unsigned view of the proof',
  );
}

async function readProof(file: string, keyFiles: string[]): Promise<IssuedProof> {
  const [keys, text] = [await readKeys(keyFiles), await readTextFile(file)];
  let envelope: SignedEnvelope;
  try {
    envelope = JSON.parse(text) as SignedEnvelope;
  } catch (error) {
    const isView = /^(?:<!doctype|record,)/i.test(text);
    throw new VerificationError(
      isView
        ? 'This is a view of a proof. Only the .json file is signed.'
        : `The file is not JSON: ${messageOf(error)}`,
    );
  }
  const { verifyProof } = await import('../verifier/verify.js');
  return { ...verifyProof(envelope, keys), envelope };
}

interface Possible {
  asset: string;
  tag: string;
  /** A proof of version 1 has no reason and no path. */
  reason?: string;
  path?: string;
}

function possibleIn(proof: Proof): Possible[] {
  const index = new ProofIndex(proof);
  const explained = proof.possible?.map((tag) => ({
    asset: index.name(tag.asset),
    tag: tag.name,
    reason: index.doubtOf(tag).reason,
    path: index.pathOf(tag),
  }));
  return (
    explained ??
    proof.assets.flatMap(({ possibleTags = [] }, asset) =>
      possibleTags.map((tag) => ({ asset: index.name(asset), tag })),
    )
  );
}

function possibleLines(possible: readonly Possible[]): string[] {
  if (possible.length === 0) return [];
  const lines = possible
    .slice(0, POSSIBLE_SHOWN)
    .flatMap(({ asset, tag, reason, path }) => [
      `${asset} possibly has #${tag}`,
      ...indent([reason, path].filter(isDefined)),
    ]);
  const rest = possible.length - POSSIBLE_SHOWN;
  return [
    style.yellow(`${count(possible.length, 'possible tag')}, to be treated as present:`),
    ...indent(rest > 0 ? [...lines, `and ${rest} more, which --json and \`proof view\` list`] : lines),
  ];
}

async function verify(file: string, options: OutputOptions & { key: string[] }): Promise<void> {
  const verified = await readProof(file, options.key).catch((error: unknown) =>
    error instanceof VerificationError ? error : Promise.reject(error),
  );
  if (verified instanceof VerificationError) {
    process.exitCode = 1;
    return report({ verified: false, reason: verified.message }, options, ({ reason }) => [
      style.red('The proof does not verify.'),
      ...indent([reason]),
    ]);
  }
  const { question, issuedAt, issuedTo, position, truncated, edges, doubts = [], declarations, facts } = verified.proof;
  const sizes = {
    edges: edges.length,
    breaks: edges.filter(({ blind }) => blind).length,
    doubts: doubts.length,
    declarations: declarations.length,
    facts: facts.length,
  };
  const digests = { digest: hash('sha256', verified.payload), key: keyFingerprintOf(verified.key) };
  const verdict = {
    verified: true,
    version: verified.version,
    current: verified.version === VERSION,
    question,
    issuedAt,
    issuedTo,
    origin: verified.checkpoint.origin,
    position,
    truncated,
    ...sizes,
    possibleTags: possibleIn(verified.proof),
    ...digests,
  };
  report(verdict, options, (shown) => [
    `${shown.current ? style.green('The proof verifies:') : style.yellow('The proof verifies, by outdated rules:')} ${titleOf(shown.question)}`,
    ...indent(
      table([
        [
          question.since ? 'Period' : 'As of',
          [question.since, question.asOf ?? issuedAt].flatMap((end) => (end ? time(end) : [])).join(' to '),
        ],
        [
          'Stated',
          `${count(sizes.edges, 'edge')} and ${count(sizes.declarations, 'declaration')}, by ${count(sizes.facts, 'enclosed fact')}`,
        ],
        [
          'Gaps',
          `${count(sizes.breaks, 'break')} in the trail${doubts.length > 0 ? `; ${count(doubts.length, 'doubt')}` : ''}${truncated ? `; cut at depth ${question.depth}` : ''}`,
        ],
        ['Rules', rulesOf(shown.version)],
        ['Journal', `${shown.origin}, at position ${position}`],
        ['Issued', `${time(issuedAt)}, to ${shown.issuedTo}`],
        ['Digest', digests.digest],
      ]),
    ),
    ...possibleLines(shown.possibleTags),
  ]);
}

async function view(file: string, options: FileOptions<ProofFormat> & { key: string[] }): Promise<void> {
  const verified = await readProof(file, options.key).catch((error: unknown) =>
    Promise.reject(
      error instanceof VerificationError ? new InvalidInput(`The proof does not verify: ${error.message}`) : error,
    ),
  );
  const { viewOf } = await import('../features/proofs/views/index.js');
  await save(options, viewOf(verified, formatOf(options, VIEWS)).text, 'a view of the proof');
}
