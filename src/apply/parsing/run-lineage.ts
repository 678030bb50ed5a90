// Works out a run's lineage from its events and one parse of its SQL.
import { difference, getOrAdd, indexBy, mapAll } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { keysOf } from '../../base/fields.js';
import { textAt } from '../../base/json.js';
import { Content } from '../../model/facts/content.js';
import type { Name, PackedLineage } from '../../model/facts/reports.js';
import type { SqlAnswer } from '../../model/facts/sql.js';
import { packedLineage } from '../../model/facts/stated-lineage.js';
import { keyed } from '../../model/identity/naming.js';
import type { Disagreement, Remarks } from '../../model/runs/remarks.js';
import type { KnownParse, Run } from '../../model/runs/run.js';
import { fold } from '../../model/schemas/spellings.js';
import type { Step } from '../graph/step.js';
import type { Reconciled } from '../intake/claim-run.js';
import { type ParseRequest, parsedOutputs } from './parse-request.js';
import { reconcile, type Source } from './reconcile.js';
import type { RequestTable } from './tables.js';

export interface RunLineage extends Reconciled {
  /** The digest of the run's Remarks, if it has any. */
  remarks?: string;
  doubtful?: true;
}

const CTE_NAME =
  /(?<![\p{L}\p{N}_$])([\p{L}\p{N}_$]+)["`\]]?\s*(?:\([^()]{0,2000}\)\s*)?\bas\s*(?:(?:not\s+)?materialized\s*)?\(/giu;

export function isReplaced({ kind }: Disagreement): boolean {
  return kind === 'NAMES_CTE' || kind === 'NO_SUCH_TARGET';
}

/** Guesses the names of CTEs before the parse. Guessing too many is safe: their edges only wait for the parse. */
async function likelyCtes(step: Step, run: Run): Promise<Set<string>> {
  const sql = textAt(await step.contents.get(run.sql?.[1] ?? ''), 'query') ?? '';
  return new Set([...sql.matchAll(CTE_NAME)].map(([, name = '']) => fold(name)));
}

/** The keys of the tables that only the SQL writes. While the parse is pending, those that an earlier parse found. */
function sidesOf(run: Run, { parse, tables }: ParseRequest): string[] {
  if (parse) return tables.flatMap(({ side, keys }) => (side ? (keys[0] as string) : []));
  const listed = keysOf(run.outputs);
  return difference(run.claimed?.outputs ?? [], listed);
}

async function reconcileRun(
  step: Step,
  run: Run,
  request: ParseRequest,
  parse: KnownParse | undefined,
): Promise<RunLineage> {
  const answer = parse && (await step.contents.get<SqlAnswer>(parse.answer));
  const ctes = request.parse ? undefined : await likelyCtes(step, run);
  const tables = new Map(request.tables.flatMap((table) => table.keys.map((key) => [key, table] as const)));
  const asked = indexBy(request.tables, (table) => keyed('dataset', table).key);
  const datasetOf = (key: string): string => tables.get(key)?.keys[0] ?? key;
  const sourceOf = ({ namespace, name }: Name, key: string): Source => ({
    namespace,
    name,
    key,
    dataset: datasetOf(key),
  });
  const statedSource = (name: Name): Source => sourceOf(name, step.naming.resolve('dataset', name).key);
  const sources = new Map<string, Source>();
  // The naming rules have been applied to the names in a request, and must not be applied again.
  const parsedSource = (name: Name): Source =>
    getOrAdd(sources, JSON.stringify([name.namespace, name.name]), () => {
      const key = asked.get(keyed('dataset', name).key)?.keys[0];
      return key === undefined ? statedSource(name) : sourceOf(name, key);
    });

  const lineage: RunLineage = { statements: {}, unread: [] };
  const remarks: Remarks = { gaps: answer?.gaps ?? [], disagreements: [] };
  const listed = ({ key }: { key: string }): Source => sourceOf(tables.get(key) as RequestTable, key);
  const [inputs, outputs] = [run.inputs.map(listed), run.outputs.map(listed)];
  const sides = sidesOf(run, request).map((key) => ({ key, columnLineage: [] }));
  for (const { key, columnLineage } of [...parsedOutputs(run), ...sides]) {
    const table = tables.get(key);
    const parsed = answer?.outputs.find((output) => parsedSource(output).dataset === datasetOf(key));
    // Spark sends one statement's SQL with several runs, of which another may have the column lineage.
    if (!parsed && remarks.gaps.length > 0 && !run.namedByPlan?.[1]) lineage.unread.push(key);
    if (!parsed && columnLineage.length === 0) continue;
    const [{ namespace, name }, columns] = [(table ?? parsed) as Name, table?.columns];
    const { statement, disagreements } = reconcile({
      output: { namespace, name },
      schema: columns && new Set(columns.map((column) => fold(column.name))),
      stated: await mapAll(columnLineage, (digest) => step.contents.get<PackedLineage>(digest)),
      parse: parse && answer && { answer, release: parse.release },
      parsed,
      mayBeCte: ctes && ((part) => ctes.has(part)),
      inputs,
      outputs,
      statedSource,
      parsedSource,
    });
    lineage.statements[key] = step.contents.add(packedLineage(statement));
    remarks.disagreements = remarks.disagreements.concat(disagreements);
  }
  if (!request.parse || remarks.gaps.length + remarks.disagreements.length === 0) return lineage;
  const doubtful = remarks.gaps.length > 0 || !remarks.disagreements.every(isReplaced) || undefined;
  return { ...lineage, remarks: step.contents.add(new Content(remarks)), doubtful };
}

/** `parse` is the answer to the request or, while there is none, an earlier answer that stands in for it. */
export async function runLineageOf(
  step: Step,
  run: Run,
  request: ParseRequest,
  parse: KnownParse | undefined,
): Promise<RunLineage> {
  const reported = parsedOutputs(run).map(({ key, columnLineage }) => [key, columnLineage]);
  const key = `reading ${keyOf(
    request.key.digest,
    Boolean(request.parse),
    parse?.answer,
    parse?.release,
    sidesOf(run, request),
    run.namedByPlan?.[1],
    run.inputs.map((input) => input.key),
    reported,
  )}`;
  const known = step.cache.get<RunLineage>(key);
  if (known) return known.value;
  const lineage = await reconcileRun(step, run, request, parse);
  step.cache.set(key, lineage, JSON.stringify(lineage));
  return lineage;
}
