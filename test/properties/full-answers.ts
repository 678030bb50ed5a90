// Far more than the model predicts, for comparing the server with itself.
import { NS } from './estate.js';
import { instant, micros } from './naive/facts.js';
import { isColumn } from './naive/identity.js';
import { unique } from './naive/lists.js';
import { askAll, finding } from './observed.js';

const FRAGMENTS = `
  fragment Name on Asset { name ... on Column { dataset { name } } }
  fragment State on Asset {
    ...Name description firstSeenAt removedAt
    tags { name inherited awaitingReview origins { nodes { ...Name } } }
    owners { name inherited awaitingReview role }
  }
  fragment Edges on LineageGraph { edges {
    from { ...Name } to { ...Name } job { name } transformations { type subtype masking }
    declared assumed blind firstSeenAt lastSeenAt endedAt run { state startedAt } } }`;
const DATASET = `...State facets kind confirmed possibleTags { name } otherNames { name } links { from { name } to { name } type }
  inOrder: columns { nodes { name } } producers { name } consumers { name } lastWrite { job { name } startedAt }
  schemaVersions(first: 100) { nodes { number at source { kind name } inOrder: fields { name type nullable } } }`;
const COLUMN =
  '...State type nullable inSchema possibleTags { name } blocks { tag } ruledOut { tag } rename { from { name } at status } sourceOwners { name }';
const JOB = `...State facets inputs { name } outputs { name }
  inOrder: runs(first: 1000) { nodes { runId state startedAt endedAt parent { runId reported } } }`;
const DRIFT = 'nodes { at kind breaking before after dataset { name } column { name } source { kind name } }';

/** The same for any delivery: no namespace, minutes for times, and lists sorted unless their order is promised. */
function neutral(value, delivery, ordered = false) {
  if (typeof value === 'string') {
    return /^\d{4}-\d\d-\d\dT/.test(value)
      ? delivery.minuteOf(micros(value))
      : value.replaceAll(delivery.namespace, NS);
  }
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => neutral(item, delivery));
    return ordered ? items : items.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, neutral(item, delivery, ordered || key === 'inOrder')]),
  );
}

/** One line for each field of each asset, now and at a past minute. */
export async function fullAnswers(delivery, world, minute) {
  const { api, namespace, timeOf } = delivery;
  const questions = [['drift', `drift(filter: { namespace: "${namespace}" }, first: 1000) { ${DRIFT} }`]];
  for (const [when, asOf] of [
    ['now', ''],
    [`at ${minute}`, `, asOf: "${instant(timeOf(minute))}"`],
  ]) {
    for (const asset of world.named.keys()) {
      const { by, args } = finding(namespace, asset);
      questions.push([`${when} ${asset}`, `${by}(${args}${asOf}) { ${isColumn(asset) ? COLUMN : DATASET} }`]);
      if (when !== 'now') continue;
      const ever = `lineage(of: { ${by}: { ${args} } }, direction: UPSTREAM, depth: 1, since: "2000-01-01T00:00:00Z")`;
      questions.push([`ever ${asset}`, `${ever} { ...Edges }`]);
    }
    for (const job of unique(world.runs.map((run) => run.job))) {
      questions.push([`${when} ${job}`, `job(namespace: "${namespace}", name: "${job}"${asOf}) { ${JOB} }`]);
    }
  }
  const answers = await askAll(
    api,
    questions.map(([, field]) => field),
    FRAGMENTS,
  );
  return questions.flatMap(([subject], i) =>
    Object.entries(neutral(answers[i], delivery) ?? {}).flatMap(([key, value]) =>
      (['edges', 'nodes'].includes(key) ? value : [value]).map((item) => `${key} ${subject} ${JSON.stringify(item)}`),
    ),
  );
}
