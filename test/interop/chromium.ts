import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchChromium() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['google-chrome', 'chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  const path = process.env.HEADWATER_TEST_CHROMIUM ?? found;
  if (!path) throw new Error('Install Chromium, or set HEADWATER_TEST_CHROMIUM to its path.');
  return chromium.launch({ executablePath: path });
}
