export interface Progress {
  advance: (bytes: number) => void;
  stop: () => void;
}

/** A bar on standard error, if that is a terminal. Where a size is unknown, it shows only the status. */
export async function startProgress(sizes: (number | undefined)[], status: () => string): Promise<Progress> {
  if (!process.stderr.isTTY) return { advance: () => {}, stop: () => {} };

  const { Format, Presets, SingleBar } = (await import('cli-progress')).default;
  const total = sizes.reduce<number>((sum, size) => sum + (size ?? Number.NaN), 0);
  const bar = new SingleBar(
    {
      format(options, { progress }): string {
        const share = total > 0 ? `${Format.BarFormat(progress, options)} ${Math.floor(progress * 100)}%  ` : '';
        return share + (status() || 'sending');
      },
      barsize: 30,
      clearOnComplete: true,
      forceRedraw: true,
      // Leaves the terminal's wrapping alone, which Ctrl-C would otherwise leave off.
      linewrap: true,
    },
    Presets.shades_classic,
  );
  bar.start(total || 1, 0);
  return { advance: (bytes) => bar.increment(bytes), stop: () => bar.stop() };
}
