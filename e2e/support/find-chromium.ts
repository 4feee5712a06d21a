import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The CHROMIUM setting, or one on PATH. With neither, Playwright uses a build of its own. */
export function findChromium(): string | undefined {
  return process.env.CHROMIUM ?? NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;
}

/** Without these, Chromium calls home as it starts. */
export const OFFLINE_FLAGS = [
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
