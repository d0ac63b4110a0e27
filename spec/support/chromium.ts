import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Starts a headless Chromium: the one that `CHROMIUM` names, or else the first on the PATH. */
export function launchChromium(args: string[] = []): Promise<Browser> {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const executablePath =
    process.env.CHROMIUM ??
    NAMES.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its path');
  // Playwright already turns off background networking, updates and sync.
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', ...args],
    // Users' browsers have the back/forward cache, and the browser tier must cope with it.
    ignoreDefaultArgs: ['--disable-back-forward-cache'],
  });
}
