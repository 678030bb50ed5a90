// Puts facts in their one order. The model knows one namespace, so an asset is just its name.
import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { uniqueBy } from './lists.js';

const RANKS = ['START', 'RUNNING', 'OTHER', 'COMPLETE', 'ABORT', 'FAIL', 'SNAPSHOT', 'COMMAND'];

export const digestOf = (payload) => createHash('sha256').update(canonicalize(payload)).digest('hex');

export function micros(text) {
  const [, seconds, fraction = ''] = /^(.*?)(?:\.(\d+))?Z$/.exec(text);
  return Date.parse(`${seconds}Z`) * 1000 + Number(fraction.padEnd(6, '0'));
}

export function instant(time) {
  const seconds = new Date(Math.floor(time / 1e6) * 1000).toISOString().slice(0, 19);
  return `${seconds}.${String(time % 1e6).padStart(6, '0')}Z`;
}

/** A name as it is filed: without quotes, and with all days of a partition under one name. */
export const unquoted = (name) =>
  name.replaceAll(/(?<=^|\.)(["`])([^"`]+)\1(?=\.|$)/g, '$2').replace(/\/dt=\d+$/, '/dt=*');

/** What decides a fact's place, but for its digest. */
export function dated(body) {
  if (body.command) return { kind: 'command', type: 'COMMAND', time: micros(body.receivedAt) };
  if (body.takenAt) return { kind: 'snapshot', type: 'SNAPSHOT', time: micros(body.takenAt) };
  const time = micros(body.eventTime);
  if (body.run) return { kind: 'run', type: body.eventType, time };
  return { kind: body.job ? 'job' : 'dataset', type: 'COMPLETE', time };
}

/** Each fact once, oldest first, numbered by `order`. */
export function inOrder(bodies) {
  const facts = bodies.map((body) => ({ ...dated(body), digest: digestOf(body), body }));
  return uniqueBy(facts, (fact) => fact.digest)
    .toSorted(
      (a, b) => a.time - b.time || RANKS.indexOf(a.type) - RANKS.indexOf(b.type) || (a.digest < b.digest ? -1 : 1),
    )
    .map((fact, order) => Object.assign(fact, { order }));
}

export const commands = (facts, ...names) => facts.filter((fact) => names.includes(fact.body.command));

/** Every dataset that an event lists, with its facets. */
export function listed(fact) {
  const { inputs = [], outputs = [], dataset } = fact.body;
  const sides = [
    ['input', inputs],
    ['output', outputs],
    ['dataset', fact.kind === 'dataset' ? [dataset] : []],
  ];
  return sides.flatMap(([side, datasets]) =>
    datasets.map(({ name, facets = {} }) => ({ fact, side, name: unquoted(name), facets })),
  );
}

/** A schema's fields, with nested ones under their dotted paths. */
export const flattened = (fields, prefix = '') =>
  (fields ?? []).flatMap(({ name, type, nullable, fields }) => [
    { name: prefix + name, type, nullable },
    ...flattened(fields, `${prefix}${name}.`),
  ]);
