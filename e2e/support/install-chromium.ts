import { execSync } from 'node:child_process';
import { findChromium } from './find-chromium.ts';

/** Downloads Playwright's Chromium on a machine that has no other. Playwright keeps it for the next time. */
export default function installChromium(): void {
  if (findChromium()) return;
  try {
    execSync('npx playwright install --only-shell chromium', { stdio: 'inherit' });
  } catch {
    throw new Error('Chromium could not be downloaded. Install it, and put it on PATH or set CHROMIUM to its path.');
  }
}
