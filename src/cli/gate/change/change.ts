import type { FileProblem, FileRecord } from '../../../model/files/entries.js';

export interface Location {
  file?: string;
  line?: number;
}

/** The arguments of `checkRun`, and what is worth a word but bears on no verdict. */
export interface Change {
  records: (Location & { record: unknown; background?: boolean })[];
  unread: (Location & { message: string })[];
  warnings: FileProblem[];
}

export function recordIn({ json }: FileRecord): unknown {
  return JSON.parse(json.toString());
}
