import { createHash } from 'node:crypto';
import { mapAll } from '../../base/collections.js';
import { Conflict, messageOf, Unavailable } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { isKnownCommand } from '../../commands/index.js';
import { canonical } from '../../model/facts/content.js';
import { chunksUpTo } from '../../query/feed/read.js';
import { Journal } from '../../query/journal/journal.js';
import { Contents } from '../../store/documents/contents.js';
import { LOAD_FACTS, positionsAfter, type StoredFact, textIfWhole, warningsOf } from '../../store/journal/facts.js';
import { type Head, readHead } from '../../store/journal/head.js';
import { pemOf } from '../../store/journal/public-keys.js';
import type { Signer } from '../../store/journal/signer.js';
import { splitHashes } from '../../store/journal/tree.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { STORE_FORMAT } from '../../store/neo4j/migrations.js';
import { ExportCheck } from './check-export.js';
import { EXPORT_FORMAT, EXPORT_VERSION, type ExportHeader } from './export-format.js';

const FACTS_AT_ONCE = 200;
const HELD_CHARACTERS = 32_000_000;
const HELD_MILLISECONDS = 10_000;

async function headerOf(cypher: Cypher, head: Head, signer: Signer): Promise<ExportHeader> {
  const { origin, facts, changes, clock } = head;
  const journal = new Journal(cypher, head, signer);
  const versions = { format: EXPORT_FORMAT, version: EXPORT_VERSION, store: STORE_FORMAT } as const;
  const header = { ...versions, origin, facts, changes, clock, root: journal.root.toString('base64') };
  try {
    const keys = [(await journal.key()).publicKey, ...(await signer.retired())].map(pemOf);
    return { ...header, keys, checkpoint: await journal.checkpoint() };
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    return { ...header, keys: [], checkpoint: null, problem: messageOf(error) };
  }
}

async function factLine(contents: Contents, fact: StoredFact, warnings: string[] | undefined): Promise<string> {
  const payload = (await textIfWhole(contents, fact)) ?? 'null';
  const leaf = splitHashes(fact.hashes ?? '')[0]?.toString('base64') ?? '';
  return `${JSON.stringify({ envelope: fact.envelope, leaf, warnings }).slice(0, -1)},"payload":${payload}}\n`;
}

/** The journal and the feed up to a head. A damaged store is written out as it is, for a check to find the damage. */
export async function* exportLines(cypher: Cypher, head: Head, signer: Signer): AsyncGenerator<string> {
  const digest = createHash('sha256');
  const covered = (line: object): string => {
    digest.update(canonical(line));
    return `${JSON.stringify(line)}\n`;
  };
  yield covered(await headerOf(cypher, head, signer));
  for (let after = 0; after < head.facts; after += FACTS_AT_ONCE) {
    const upTo = Math.min(after + FACTS_AT_ONCE, head.facts);
    const [positions, warnings] = [positionsAfter(after, upTo), await warningsOf(cypher, after, upTo)];
    const facts = (await cypher.run(LOAD_FACTS, { positions })).sort((a, b) => a.position - b.position);
    const contents = new Contents(cypher);
    for (const { position } of facts) if (warnings.has(position)) digest.update(canonical(warnings.get(position)));
    yield* await mapAll(facts, (fact) => factLine(contents, fact, warnings.get(fact.position)));
  }
  for await (const { json, ...chunk } of chunksUpTo(cypher, head.changes)) {
    yield covered({ ...chunk, changes: JSON.parse(json) });
  }
  if ((await readHead(cypher)).erased !== head.erased) throw new Unavailable('Text was erased during the export.');
  yield `${JSON.stringify({ end: digest.digest('hex') })}\n`;
}

/** Passes an export's lines through the check of an import, and throws before the last line if the check fails. */
export async function* backupLines(lines: AsyncIterable<string>): AsyncGenerator<string> {
  const fail = (problem: string): never => {
    throw new Conflict(`This export could not be imported. ${problem} Run \`headwater journal verify\`.`);
  };
  const check = new ExportCheck(fail);
  let last: string | undefined;
  for await (const line of lines) {
    if (Buffer.byteLength(line) > LIMITS.exportLineBytes) fail('A fact is longer than an import takes.');
    const item = check.takeLine(line);
    if (item && 'envelope' in item && item.envelope.kind === 'COMMAND' && !isKnownCommand(item.payload)) {
      fail(`Fact ${item.envelope.position} is a command that this release does not know.`);
    }
    if (last !== undefined) yield last;
    last = line;
  }
  check.finish();
  if (last !== undefined) yield last;
}

/** Buffers the first lines, so that an early failure can still get an HTTP status. A later one cuts the stream. */
export async function heldBack(lines: AsyncGenerator<string>): Promise<AsyncGenerator<string>> {
  const [held, due]: [string[], number] = [[], Date.now() + HELD_MILLISECONDS];
  for (let characters = 0; characters < HELD_CHARACTERS && Date.now() < due; ) {
    const next = await lines.next();
    if (next.done) break;
    held.push(next.value);
    characters += next.value.length;
  }
  return (async function* (): AsyncGenerator<string> {
    yield* held.splice(0);
    yield* lines;
  })();
}
