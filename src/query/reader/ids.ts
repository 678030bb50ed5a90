// Ids are made of names, not of keys, so that they outlast merges, rebuilds and new naming rules.
import { z } from 'zod';
import type { Name } from '../../model/facts/reports.js';
import { columnPartOf } from '../../model/graph/state.js';
import { isNow, type Moment, NOW } from './moment.js';
import type { Asset } from './reader.js';

export interface Identity extends Name {
  kind: 'dataset' | 'job' | 'run';
  /** For a column, the part of its key that follows its dataset's. For a run, its id. Else empty. */
  part: string;
  moment: Moment;
}

const ENCODED = z.tuple([
  z.enum(['dataset', 'job', 'run']),
  z.string(),
  z.string(),
  z.string(),
  z.tuple([z.number().int(), z.number().int(), z.boolean()]).optional(),
]);

export function encodeOpaque(value: unknown): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}

export function decodeOpaque(text: string): unknown {
  try {
    return JSON.parse(Buffer.from(text, 'base64url').toString());
  } catch {
    return undefined;
  }
}

export function encodeId({ kind, namespace, name, part, moment }: Identity): string {
  const time = isNow(moment) ? [] : [[moment.at, moment.since, moment.currentLabels]];
  return encodeOpaque([kind, namespace, name, part, ...time]);
}

export function decodeId(id: string): Identity | undefined {
  const { data } = ENCODED.safeParse(decodeOpaque(id));
  if (!data) return undefined;
  const [kind, namespace, name, part, time] = data;
  return { kind, namespace, name, part, moment: time ? { at: time[0], since: time[1], currentLabels: time[2] } : NOW };
}

export function idOf({ key, container, moment }: Asset): string {
  const { namespace, name } = container.kind === 'dataset' ? container.names[0] : container;
  return encodeId({ kind: container.kind, namespace, name, part: columnPartOf(key), moment });
}
