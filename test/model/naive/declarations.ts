// The tags, owners and blocks that stand declared at one time, each as { type, asset, label }.
import { retirement } from './claims.js';
import { commands, listed } from './facts.js';

const COMMANDS = {
  tagsAdd: ['tag', true],
  tagsRemove: ['tag', false],
  tagsBlock: ['block', true],
  tagsUnblock: ['block', false],
  ownersAdd: ['owner', true],
  ownersRemove: ['owner', false],
};

function byStewards(past, names) {
  let standing = [];
  for (const { body, meant } of commands(past, ...Object.keys(COMMANDS))) {
    const [type, adds] = COMMANDS[body.command];
    const { asset, label } = body;
    if (adds) standing.push({ type, asset, label });
    else {
      standing = standing.filter(
        (old) => old.type !== type || old.label !== label || meant(old.asset) !== meant(asset),
      );
    }
  }
  return standing.map(({ type, asset, label }) => ({ type, label, asset: names.assets(asset)[0] }));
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

export const declarationsIn = (past, names) => [...byStewards(past, names), ...byFacets(past, names)];

export function ruleOf(past, tag) {
  const definition = commands(past, 'tagDefine').findLast(({ body }) => body.name.toLowerCase() === tag);
  return { flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false, ...definition?.body };
}

const STATUSES = { renameConfirm: 'CONFIRMED', renameReject: 'REJECTED' };

/** A likely rename with the newest verdict on it. */
export function reviewed(rename, past, names) {
  const verdict = commands(past, ...Object.keys(STATUSES)).findLast(({ body }) =>
    names.assets(body.column).includes(rename.to),
  );
  return { ...rename, status: STATUSES[verdict?.body.command] ?? 'AWAITING_REVIEW' };
}
