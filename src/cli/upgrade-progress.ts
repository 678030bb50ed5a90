import { type Progress, startProgress } from './progress.js';

\1const EXPLANATION = `${TITLE}: its graph is derived again from the journal. If this is stopped, it goes on at the next start.`;\n