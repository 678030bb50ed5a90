import { type Progress, startProgress } from './progress.js';

const TITLE = 'Upgrading the store';
const EXPLANATION = `${TITLE}: its graph is derived again from the journal. If this is stopped, it goes on at the next start.`;
