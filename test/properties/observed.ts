// The server's answers at one time, in the words of expected.ts.
import { instant, micros } from './naive/facts.js';
import { datasetOf, isColumn, pathOf } from './naive/identity.js';
import { closure, sorted, unique } from './naive/lists.js';

const FRAGMENTS = `
  fragment Name on Asset { name ... on Column { dataset { name } } }
  fragment State on Asset { ...Name removedAt tags { name } owners { name } }
  fragment Edges on LineageGraph { edges { from { ...Name } to { ...Name } job { name } blind assumed } }`;
const POSSIBLE = 'possibleTags { name reason }';
const DATASET = `...State ${POSSIBLE} columns { nodes { ...Name } }`;
const COLUMN = `...State ${POSSIBLE} inSchema type nullable rename { from { ...Name } status }`;
const RUNS = 'runs(first: 1000) { nodes { runId state startedAt endedAt inputs { name } outputs { name } } }';
const IMPACT = `columns(first: 1000) { totalCount nodes { column { ...Name owners { name } } } }
  datasets { totalCount nodes { certain dataset { name owners { name } } } }
  jobs { nodes { name owners { name } } } owners`;

const flag = (on, word) => (on ? ` ${word}` : '');

/** The model knows no owners of jobs, so an impact's are compared with those of all that it lists. */
function ownerFaults({ columns, datasets, jobs, owners }) {
  const assets = [...columns.nodes, ...datasets.nodes, ...jobs.nodes].map(
    (node) => node.column ?? node.dataset ?? node,
  );
  const [told, due] = [owners.join(), sorted(assets.flatMap((asset) => asset.owners.map(({ name }) => name))).join()];
  return told === due ? [] : [`tells [${told}] rather than [${due}]`];
}

/** How the model calls an asset that the server gave. */
export const namer = (names) => (asset) =>
  asset.dataset ? names.columns(asset.dataset.name, asset.name).join('|') : names.dataset(asset.name);

/** The arguments that find an asset, and the same as an AssetRef. */
export function finding(namespace, asset) {
  if (!isColumn(asset)) return { by: 'dataset', args: `namespace: "${namespace}", name: "${asset}"` };
  return { by: 'column', args: `namespace: "${namespace}", dataset: "${datasetOf(asset)}", name: "${pathOf(asset)}"` };
}

/** `assets` are all that the model knows at any time, so that one which is there too early is seen. */
export async function observed({ api, namespace, minuteOf }, world, { time, starts }) {
  const name = namer(world.names);
  const minute = (text) => (text ? minuteOf(micros(text)) : '');
  const asOf = time === Infinity ? '' : `, asOf: "${instant(time)}"`;
  const questions = [];
  const ask = (field, toLines) => questions.push({ field, toLines });
  const of = (asset) => `of: { ${finding(namespace, asset).by}: { ${finding(namespace, asset).args} } }`;

  for (const asset of world.named.keys()) {
    const { by, args } = finding(namespace, asset);
    ask(`${by}(${args}${asOf}) { ${isColumn(asset) ? COLUMN : DATASET} }`, (found) => [
      found.removedAt
        ? `asset ${name(found)} was removed at ${minute(found.removedAt)}`
        : `asset ${name(found)} is live`,
      ...found.tags.map((tag) => `tag ${asset} ${tag.name}`),
      ...found.owners.map((owner) => `owner ${asset} ${owner.name}`),
      ...found.possibleTags.map((tag) => `possible ${asset} ${tag.name}${flag(!tag.reason, 'for no reason')}`),
      ...(found.columns?.nodes ?? []).map((column) => `listed ${name(column)} under ${asset}`),
      ...(found.inSchema ? [`field ${asset} ${found.type ?? 'untyped'} nullable=${found.nullable}`] : []),
      ...(found.rename ? [`rename ${name(found.rename.from)}>${asset} ${found.rename.status}`] : []),
      ...(isColumn(asset) || world.names.shownAs(asset).includes(found.name)
        ? []
        : [`asset ${asset} is shown as ${found.name}`]),
    ]);
    ask(`lineage(${of(asset)}, direction: UPSTREAM, depth: 1${asOf}) { ...Edges }`, ({ edges }) =>
      edges.map(({ from, to, job, blind, assumed }) => {
        return `edge ${name(from)}>${name(to)} ${job?.name ?? 'declared'}${flag(blind, 'blind')}${flag(assumed, 'assumed')}`;
      }),
    );
  }
  for (const job of unique(world.runs.map((run) => run.job))) {
    ask(`job(namespace: "${namespace}", name: "${job}"${asOf}) { ${RUNS} }`, ({ runs }) =>
      runs.nodes.map(({ runId, state, startedAt, endedAt, inputs, outputs }) => {
        const flow = [inputs, outputs].map((datasets) => sorted(datasets.map(name)).join()).join('>');
        return `run ${job} ${runId.slice(0, 4)} ${state} ${minute(startedAt)}-${minute(endedAt)} ${flow}`;
      }),
    );
  }
  for (const start of starts) {
    ask(`impact(${of(start)}${asOf}) { ${IMPACT} }`, ({ columns, datasets, jobs, owners }) => [
      `impact ${start} counts ${columns.totalCount} and ${datasets.totalCount}`,
      ...ownerFaults({ columns, datasets, jobs, owners }).map((fault) => `impact ${start} ${fault}`),
      ...columns.nodes.map(({ column }) => `impact ${start} columns ${name(column)}`),
      ...datasets.nodes.map(({ dataset, certain }) => `impact ${start} datasets ${name(dataset)}${certain ? '' : '?'}`),
      ...jobs.nodes.map((job) => `impact ${start} jobs ${job.name}`),
    ]);
  }
  if (time === Infinity) {
    const list = (field, filter, selection, toLine) =>
      ask(
        `${field}(filter: { namespace: "${namespace}" ${filter} }, first: 1000) { nodes { ${selection} } }`,
        ({ nodes }) => nodes.map(toLine),
      );
    list('datasets', '', '...Name', (asset) => `catalog ${name(asset)}`);
    list('columns', '', '...Name', (asset) => `catalog ${name(asset)}`);
    list('columns', 'tag: "pii"', '...Name', (asset) => `catalog of pii ${name(asset)}`);
    for (const field of ['datasets', 'columns']) {
      list(field, 'possibleTag: "pii"', '...Name', (asset) => `catalog of possible pii ${name(asset)}`);
    }
    list(
      'drift',
      '',
      'at kind breaking dataset { name } column { ...Name }',
      ({ at, kind, breaking, dataset, column }) => {
        return `drift ${minute(at)} ${kind} ${name(column ?? dataset)}${flag(breaking, 'breaking')}`;
      },
    );
  }

  const answers = await askAll(
    api,
    questions.map(({ field }) => field),
    FRAGMENTS,
  );
  return unique(questions.flatMap(({ toLines }, i) => (answers[i] ? toLines(answers[i]) : [])));
}

/** Asks for many root fields, a few in each request. */
export async function askAll(api, fields, fragments) {
  const answers = [];
  for (let start = 0; start < fields.length; start += 40) {
    const query = `{ ${fields
      .slice(start, start + 40)
      .map((field, i) => `q${i}: ${field}`)
      .join('\n')} }`;
    const defined = fragments.split(/(?=fragment )/).slice(1);
    const spreads = (text) => defined.filter((one) => text.includes(`...${one.split(' ')[1]}`));
    answers.push(...Object.values(await api.gql(query + closure(spreads(query), spreads).join(''))));
  }
  return answers;
}
