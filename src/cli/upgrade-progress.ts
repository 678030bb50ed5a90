import { type Progress, startProgress } from './progress.js';

const TITLE = 'Upgrading the store';
const EXPLANATION = `${TITLE}: its graph is derived again from the journal. If this is stopped, it goes on at the next start.`;

/** Returns a function that shows how much of an upgrade is done: as a bar on a terminal, and else a line for each tenth. */
export function upgradeProgress(report: (message: string) => void): (share: number) => void {
  let bar: Promise<Progress> | undefined;
  let shown = 0;
  return (share) => {
    const percent = Math.floor(share * 100);
    const gained = Math.max(percent - shown, 0);
    if (!bar) report(EXPLANATION);
    const isNews = Math.floor(percent / 10) > Math.floor(shown / 10);
    if (isNews && !process.stderr.isTTY) report(`${TITLE}: ${percent}%`);
    shown += gained;
    bar ??= startProgress([100], () => TITLE);
    void bar.then(({ advance, stop }) => (percent === 100 ? stop() : advance(gained)));
  };
}
