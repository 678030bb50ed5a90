import type { Name } from '../facts/reports.js';
import type { Gap } from '../facts/sql.js';

export interface Disagreement {
  kind: 'NOT_IN_SQL' | 'OTHER_TRANSFORMATION' | 'NAMES_CTE' | 'NO_SUCH_TARGET';
  from: Name & { column: string };
  to: Name & { column: string | null };
}

export interface Remarks {
  gaps: Gap[];
  disagreements: Disagreement[];
}
