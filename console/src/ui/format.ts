// Numbers, times and enum values, for people. Times are in UTC, as the server's weeks are.
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const inUtc = (options: Intl.DateTimeFormatOptions): ((time: string | number) => string) => {
  const format = new Intl.DateTimeFormat('en-GB', { ...options, timeZone: 'UTC' });
  return (time) => format.format(new Date(time));
};

export const formatDay = inUtc({ day: 'numeric', month: 'short' });
export const formatDate = inUtc({ dateStyle: 'medium' });
export const formatClock = inUtc({ timeStyle: 'short' });
export const formatTime = inUtc({ dateStyle: 'medium', timeStyle: 'short' });

export function iso(time: number): string {
  return new Date(time).toISOString();
}

export function formatCount(count: number | null | undefined): string {
  return count?.toLocaleString('en-GB') ?? '–';
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Rounded down, so that 100% means all. */
export function formatShare(share: number | null | undefined): string {
  return share == null ? '–' : `${Math.floor(share * 100 + 1e-9)}%`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 2 * MINUTE) return `${Number((milliseconds / 1000).toFixed(1))} s`;
  if (milliseconds < 2 * HOUR) return `${Math.round(milliseconds / MINUTE)} min`;
  if (milliseconds < 2 * DAY) return `${Math.round(milliseconds / HOUR)} h`;
  return plural(Math.round(milliseconds / DAY), 'day');
}

/** `TAG_ADDED` as `Tag added`. Enums are open, so this must do for values that do not exist yet. */
export function words(value: string): string {
  const text = value
    .toLowerCase()
    .replaceAll('_', ' ')
    .replace(/\bsql\b/, 'SQL');
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}
