/** The seconds that a Retry-After header asks for. HTTP lets it be a count or a date. */
export function retryAfterSeconds(header: string = '', nowMilliseconds: number = Date.now()): number | undefined {
  if (/^\d+(?:\.\d+)?$/.test(header)) return Math.min(Number(header), Number.MAX_SAFE_INTEGER);
  // Date.parse finds a date in almost anything, and takes one with no zone for local time.
  if (!/^[A-Z][a-z]+,? .*\d\d:\d\d:\d\d/.test(header)) return undefined;
  const due = Date.parse(header.endsWith('GMT') ? header : `${header} GMT`);
  return Number.isNaN(due) ? undefined : Math.max(Math.ceil((due - nowMilliseconds) / 1000), 0);
}
