import { startSqlParser } from '../../../ingestors/sql/parser.js';

/** The real parser, which a test can keep waiting, with the texts that it was asked. */
export function gatedParser() {
  const real = startSqlParser();
  let [gate, open] = [Promise.resolve(), () => {}];
  let onNext;
  const asked = [];
  return {
    asked,
    version: real.version,
    close: () => real.close(),
    async parse(question) {
      const hear = onNext;
      onNext = undefined;
      if (hear) await new Promise((resolve) => hear(resolve));
      await gate;
      asked.push(question.sql);
      return real.parse(question);
    },
    hold() {
      gate = new Promise((resolve) => {
        open = resolve;
      });
    },
    /** Keeps only the next question waiting. Once that has come, resolves to a function that lets it go on. */
    holdNext: () =>
      new Promise<() => void>((resolve) => {
        onNext = resolve;
      }),
    release: () => open(),
  };
}

function manner({ transformations }) {
  if (transformations.length === 0) return 'untyped';
  const kinds = transformations.map(({ subtype, masking }) => (masking ? 'masked' : subtype.toLowerCase()));
  return [...new Set<string>(kinds)].toSorted().join('+');
}

/** The edges into a dataset, such as 'a.x>b.y masked parsed' and 'a>b blind'. */
export async function edgesInto(t, name, moment = '') {
  const ends =
    'from { name } to { name ... on Column { dataset { name } } } parsed transformations { subtype masking }';
  const { edges } = await t.ask(`lineage(of: ${t.of(name)}, direction: UPSTREAM, depth: 1 ${moment}) {
    edges { ${ends} blind columnEdges { ${ends} } } }`);
  const marked = (text, { parsed, blind }) => [text, blind && 'blind', parsed && 'parsed'].filter(Boolean).join(' ');
  return edges
    .flatMap((edge) => [
      marked(`${edge.from.name}>${edge.to.name}`, edge),
      ...edge.columnEdges
        .filter(({ to }) => to.dataset)
        .map((one) => marked(`${edge.from.name}.${one.from.name}>${edge.to.name}.${one.to.name} ${manner(one)}`, one)),
    ])
    .toSorted();
}

export async function parseOf(t, job) {
  const { runs } = await t.job(
    job,
    `runs(first: 1) { nodes { parse { pending fact { position } gaps { kind }
      disagreements { kind replaced from { name column } to { name column } } } } }`,
  );
  const { parse } = runs.nodes[0];
  return (
    parse && {
      ...parse,
      gaps: parse.gaps.map(({ kind }) => kind),
      disagreements: parse.disagreements.map(
        ({ kind, replaced, from, to }) =>
          `${kind} ${from.name}.${from.column}>${to.name}.${to.column} ${replaced ? 'replaced' : 'stands'}`,
      ),
    }
  );
}

/** By column: whether it has the tag pii for certain, as possible or not at all. */
export async function tagsIn(t, dataset, moment = '') {
  const { columns } = await t.ask(`dataset(namespace: ${t.ns}, name: ${JSON.stringify(dataset)} ${moment}) {
    columns { nodes { name tags { name } possibleTags { name } } } }`);
  const has = (tags) => tags.some(({ name }) => name === 'pii');
  return Object.fromEntries(
    columns.nodes.map(({ name, tags, possibleTags }) => [
      name,
      has(tags) ? 'certain' : has(possibleTags) ? 'possible' : 'none',
    ]),
  );
}
