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
  const standing = new Map();
  for (const { body } of commands(past, ...Object.keys(COMMANDS))) {
    const [type, adds] = COMMANDS[body.command];
    const label = type === 'owner' ? body.label : body.label.toLowerCase();
    for (const asset of names.assets(body.asset)) {
      if (adds) standing.set(`${type} ${asset} ${label}`, { type, asset, label });
      else standing.delete(`${type} ${asset} ${label}`);
    }
  }
  return [...standing.values()];
}

export function tagName({ key, value }) {
  const [name, text] = [key.toLowerCase(), value?.toLowerCase()];
  if (text === 'false') return undefined;
  return !text || text === 'true' || text === name ? name : `${name}:${text}`;
}

function byFacets(past, { runs, names }) {
  const newest = new Map();
  for (const { fact, name, facets } of past.flatMap(listed)) {
    const run = runs.find(({ events }) => events.includes(fact));
    const dataset = names.dataset(name);
    const state = (type, declarations) => newest.set(`${type} ${dataset} ${run?.family}`, { run, declarations });
    if (facets.tags) {
      const tags = (facets.tags.tags ?? [])
        .filter(tagName)
        .flatMap((tag) =>
          (tag.field ? names.columns(name, tag.field) : [dataset]).map((asset) => ({
            type: 'tag',
            asset,
            label: tagName(tag),
          })),
        );
      state('tag', tags);
    }
    if (facets.ownership) {
      state(
        'owner',
        (facets.ownership.owners ?? []).map((owner) => ({ type: 'owner', asset: dataset, label: owner.name })),
      );
    }
  }
  return [...newest.values()].flatMap(({ run, declarations }) => (run && retirement(past, run) ? [] : declarations));
}

export const declarationsIn = (past, world) => [...byStewards(past, world.names), ...byFacets(past, world)];

export function ruleOf(past, tag) {
  const definition = commands(past, 'tagDefine').findLast(({ body }) => body.name.toLowerCase() === tag);
  return { flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false, ...definition?.body };
}

/** The likely renames that no steward has rejected. */
export function standingRenames(past, renames, names) {
  return renames.flatMap((rename) => {
    const verdict = commands(past, 'renameConfirm', 'renameReject').findLast(({ body }) =>
      names.assets(body.column).includes(rename.to),
    )?.body.command;
    return verdict === 'renameReject' ? [] : [{ ...rename, confirmed: verdict === 'renameConfirm' }];
  });
}
