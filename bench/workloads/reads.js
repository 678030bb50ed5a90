// The small reads. Each is a list of questions, and a way to ask one that checks the answer and gives its time.
import { checkEqual, checkSame } from '../checks.js';
import { FIELDS, jobName, LAYERS } from '../estate/events.js';
import { HUB_TAG, REPORT_LABELS, reportTables, searchWords, typicalColumns } from '../estate/questions.js';
import { capped, figure, median, repeat } from '../timing.js';

const PAGE = 20;
const WARM_UP = { times: 1000, seconds: 5, atLeast: 2 };
const TURN = { times: 20, seconds: 2 };
const TURNS = 10;
const FIRST_CALLS = 15;

function upstream({ server, model }, { asOf, layer, modelThen = model } = {}) {
  const questions = typicalColumns(model, layer);
  const expected = (column) => modelThen.upstream(modelThen.column(column), { indirect: server.hasIndirectEdges });
  const sizes = questions.map((column) => expected(column).columns.length);
  const arrow = (ends) => ends.join(' > ');
  const ask = async (column) => {
    const answer = await server.upstream(column, asOf);
    const { columns, edges } = expected(column);
    const nameOf = (number) => modelThen.nameOf(number);
    checkSame('Upstream columns', answer.columns, columns.map(nameOf));
    checkSame(
      'Upstream edges',
      answer.edges.map(arrow),
      edges.map((ends) => arrow(ends.map(nameOf))),
    );
    return answer.ms;
  };
  return { questions, ask, note: `${Math.round(median(sizes))} columns` };
}

/** With `hubInFlux`, the hub's tag may be there or not. */
function table({ server, model }, { asOf, hubInFlux = false } = {}) {
  const expected = { tags: [REPORT_LABELS.tag], owners: server.hasOwners ? [REPORT_LABELS.owner] : [] };
  const labelsOf = ({ tags, owners }) => ({ tags: tags.filter((tag) => !hubInFlux || tag !== HUB_TAG), owners });
  const typed = ({ name, type }) => `${name} ${type.toLowerCase()}`;
  const ask = async (name) => {
    const answer = await server.table(name, asOf);
    checkEqual('The table', answer.name, name);
    checkSame(`The columns of ${name}`, answer.columns.map(typed), FIELDS.map(typed));
    for (const asset of server.hasTags ? [answer, ...answer.columns] : []) {
      checkEqual(`The labels of ${asset.name}`, labelsOf(asset), expected);
    }
    return answer.ms;
  };
  return { questions: reportTables(model), ask };
}

/** Each word is in the names of a table and a job of every layer, which is more than a page. */
function search({ server, model }) {
  const questions = searchWords(model);
  const matches = (word) => model.tables.filter((name) => name.includes(word)).flatMap((name) => [name, jobName(name)]);
  const expected = new Map(questions.map((word) => [word, new Set(matches(word))]));
  // A table of the first layer exists only if a job reads it.
  const size = server.searchesJobs ? PAGE : LAYERS - 1;
  const ask = async (word) => {
    const { ms, hits } = await server.search(word, size);
    const right = hits.filter(({ name }) => expected.get(word).has(name));
    checkEqual(
      `Right hits for ${word}`,
      new Set(right.map(({ namespace, name }) => `${namespace} ${name}`)).size,
      size,
    );
    return ms;
  };
  return { questions, ask };
}

export const SMALL_READS = { upstream, table, search };

/** Warms up on half of the questions, and gives a way to ask the other half. */
async function warmedUp({ questions, ask }, options) {
  const inTurn = (parity) => {
    const half = questions.filter((_, index) => index % 2 === parity);
    return (turn) => ask(half[turn % half.length]);
  };
  await repeat(capped(WARM_UP, options), inTurn(0));
  return inTurn(1);
}

/** A figure for each of the named reads. They take turns, so that the machine's drift bears on all alike. */
export async function timeReads(reads, options) {
  const sides = [];
  for (const [name, read] of Object.entries(reads)) {
    sides.push({ name, note: read.note, ask: await warmedUp(read, options), times: [] });
  }
  await repeat({ times: TURNS, seconds: options.seconds }, async () => {
    for (const { ask, times } of sides) await repeat(TURN, async () => times.push(await ask(times.length)));
  });
  return Object.fromEntries(sides.map(({ name, note, times }) => [name, figure('ms', times, note)]));
}

/** On a trial and on its control, if it has one. `othersOf` gives more reads to take turns with. */
export function smallRead(name, { othersOf, ...variant } = {}) {
  const read = (trial) => SMALL_READS[name](trial, variant);
  return (trial) => {
    const beside = trial.control && { timeControl: read(trial.control) };
    return timeReads({ time: read(trial), ...beside, ...othersOf?.(trial) }, trial.options);
  };
}

/** What a user meets after a start of the server and Neo4j, and the same read once it has been asked for a thousand times. */
export async function afterStart(trial) {
  const began = performance.now();
  await trial.stack.restart();
  const restart = figure('ms', [performance.now() - began]);
  const read = upstream(trial);
  const times = await repeat({ times: FIRST_CALLS }, (call) => read.ask(read.questions[call]));
  const warm = await timeReads({ warm: read }, trial.options);
  return { restart, first: figure('ms', times.slice(0, 1)), early: figure('ms', times), ...warm };
}
