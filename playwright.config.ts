import { defineConfig } from '@playwright/test';
import { findChromium, OFFLINE_FLAGS } from './e2e/support/find-chromium.ts';

const port = Number(process.env.E2E_PORT ?? 4183);
// The site must work from any sub-path, so it is never tested at the root.
const base = '/some/sub/path/';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  projects: [
    { name: 'app', testIgnore: '**/e2e/ship/**' },
    // Installing the package, running Firefox and recovering from failures take minutes, so they have a script of their own.
    { name: 'ship', testDir: 'e2e/ship', timeout: 600_000 },
  ],
  globalSetup: './e2e/support/install-chromium.ts',
  // Tests spend much of their time waiting, and more than two would only crowd the app's own workers.
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    baseURL: `http://127.0.0.1:${port}${base}`,
    viewport: { width: 1440, height: 900 },
    // The tests of offline use switch them on. The rest need not fill a cache each.
    serviceWorkers: 'block',
    // Without these, a step that can never complete uses up the test's timeout, and may not be named.
    actionTimeout: 120_000,
    navigationTimeout: 120_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findChromium(),
      args: OFFLINE_FLAGS,
    },
  },
  webServer: {
    command: `vite preview --host 127.0.0.1 --port ${port} --strictPort --base ${base}`,
    port,
    // Killed outright, Vite leaves its lock file, which stops the next run where nothing reaps dead processes.
    gracefulShutdown: { signal: 'SIGTERM', timeout: 10_000 },
  },
});
