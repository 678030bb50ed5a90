// The tags, owners and blocks that stand declared at one time, each as { type, asset, label }.
import { retirement } from './claims.js';
import { commands, listed } from './facts.js';
import { datasetOf } from './identity.js';

const COMMANDS = {
  tagsAdd: ['tag', true],
  tagsRemove: ['tag', false],
  tagsBlock: ['block', true],
  tagsRuleOut: ['ruleOut', true],
  tagsUnblock: ['block', false],
  ownersAdd: ['owner', true],
  ownersRemove: ['owner', false],
};

/** True once a dataset has an input that it had not had by some time. */
function hasNewInput({ claims, names }, past, dataset, time) {
  const claimed = claims
    .filter(
      ({ kind, run, began, ended }) => kind === 'dataset' && run && began.time !== ended?.time && past.includes(began),
    )
    .flatMap(({ edges, began }) => edges.map((edge) => ({ ...edge, since: began.time })));
  const declared = commands(past, 'edgeDeclare').map(({ body, time: since }) => {
    return { from: names.dataset(datasetOf(body.from)), to: names.dataset(datasetOf(body.to)), since };
  });
  const inputs = [...claimed, ...declared].filter(({ to }) => to === dataset);
  return inputs.some(({ from }) => inputs.every((other) => other.from !== from || other.since > time));
}

function byStewards(past, world) {
  const { names } = world;
  let standing = [];
  for (const { body, meant, time } of commands(past, ...Object.keys(COMMANDS))) {
    const [type, adds] = COMMANDS[body.command];
    const { asset, label } = body;
    if (adds) standing.push({ type, asset, label, time });
    else {
      standing = standing.filter(
        (old) =>
          old.type.replace('ruleOut', 'block') !== type || old.label !== label || meant(old.asset) !== meant(asset),
      );
    }
  }
  return standing
    .filter(
      ({ type, asset, time }) => type !== 'ruleOut' || !hasNewInput(world, past, names.dataset(datasetOf(asset)), time),
    )
    .map(({ type, asset, label }) => ({ type, label, asset: names.assets(asset)[0] }));
}

function tagName({ key, value }) {
  const [name, text] = [key.toLowerCase(), value?.toLowerCase()];
  if (text === 'false') return undefined;
  return !text || text === 'true' || text === name ? name : `${name}:${text}`;
}

/** A job's, or the dataset events', newest facet under each name stands. A retired job's earlier runs are not heard. */
function byFacets(past, names) {
  const newest = new Map();
  for (const { fact, name, facets } of past.flatMap(listed)) {
    if (!facets.tags && !facets.ownership) continue;
    const { run } = fact;
    const retired = run && retirement(past, run.job, run.started);
    if (retired?.order < fact.order) continue;
    const dataset = names.dataset(name);
    const state = (type, declarations) => newest.set(`${type} ${name} ${run?.job}`, retired ? [] : declarations);
    if (facets.tags) {
      const assets = ({ field }) => (field ? names.columns(name, field) : [dataset]);
      const tags = (facets.tags.tags ?? []).filter(tagName);
      state(
        'tag',
        tags.flatMap((tag) => assets(tag).map((asset) => ({ type: 'tag', asset, label: tagName(tag) }))),
      );
    }
    if (facets.ownership) {
      state(
        'owner',
        facets.ownership.owners.map((owner) => ({ type: 'owner', asset: dataset, label: owner.name })),
      );
    }
  }
  return [...newest.values()].flat();
}

/** A generated policy defines one tag, and declares it on the columns of one name in one dataset. */
function byPolicy(past, names, columns) {
  const { tag, dataset, column } = commands(past, 'policyApply').at(-1)?.body ?? {};
  const matched = tag ? names.columns(dataset, column).filter((one) => columns.includes(one)) : [];
  return matched.map((asset) => ({ type: 'tag', asset, label: tag }));
}

export const declarationsIn = (past, world, columns) => [
  ...byStewards(past, world),
  ...byFacets(past, world.names),
  ...byPolicy(past, world.names, columns),
];

export function ruleOf(past, tag) {
  const usual = { flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false };
  const policy = commands(past, 'policyApply').at(-1)?.body;
  if (policy?.tag === tag) return { ...usual, ...policy.rule };
  if (policy?.rule.maskedAs === tag) return { ...usual, crossesMasking: true, maskedFrom: policy.tag };
  return { ...usual, ...commands(past, 'tagDefine').findLast(({ body }) => body.name.toLowerCase() === tag)?.body };
}

const STATUSES = { renameConfirm: 'CONFIRMED', renameReject: 'REJECTED' };

/** A likely rename with the newest verdict on it. */
export function reviewed(rename, past, names) {
  const verdict = commands(past, ...Object.keys(STATUSES)).findLast(({ body }) =>
    names.assets(body.column).includes(rename.to),
  );
  return { ...rename, status: STATUSES[verdict?.body.command] ?? 'AWAITING_REVIEW' };
}
