/** A source is a job's key, or one of these. */
export const DATASET_EVENTS = ':dataset events';
const SNAPSHOT = ':snapshot ';

export function snapshotSource(name: string): string {
  return SNAPSHOT + name;
}

export function snapshotOf(source: string): string | undefined {
  return source.startsWith(SNAPSHOT) ? source.slice(SNAPSHOT.length) : undefined;
}

export function jobOf(source: string): string | undefined {
  return source.startsWith(':') ? undefined : source;
}
