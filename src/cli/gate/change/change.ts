import type { FileProblem, FileRecord } from '../../../model/files/entries.js';

export interface Location {
  file?: string;
  line?: number;
}

/** The arguments of `checkRun`, and the warnings, which are printed but do not affect the verdict. */
export interface Change {
  records: (Location & { record: unknown; background?: boolean })[];
  unread: (Location & { message: string; breaks?: boolean })[];
  warnings: FileProblem[];
}

export function recordIn({ json }: FileRecord): unknown {
  return JSON.parse(json.toString());
}
