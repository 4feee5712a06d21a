import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { createNoticePlugins } from './scripts/third-party-notices.ts';
import { disableZodEval, injectSecurityPolicy } from './scripts/security-policy.ts';

/** Separate from the bundle, which an old browser may not even parse. */
const browserCheck: Plugin = {
  name: 'browser-check',
  transformIndexHtml: () => [{ tag: 'script', attrs: { src: './check-browser.js', defer: true }, injectTo: 'head' }],
};

// The app registers the service worker itself: see src/app/offline.ts.
const offline = VitePWA({
  injectRegister: false,
  manifest: {
    name: 'Sightwords',
    short_name: 'Sightwords',
    lang: 'en-GB',
    theme_color: '#0a6e64',
    icons: [{ src: 'favicon.svg', sizes: 'any', type: 'image/svg+xml' }],
  },
  workbox: {
    globPatterns: ['**/*'],
    // A host may serve pretrained models there. They are stored only on request.
    globIgnores: ['models/**'],
    maximumFileSizeToCacheInBytes: 10e6,
    // `?recipe=` is the same page, and there is no other.
    ignoreURLParametersMatching: [/./],
    navigateFallback: null,
    clientsClaim: true,
    importScripts: ['pause-caching.js'],
    inlineWorkboxRuntime: true,
  },
});

const notices = createNoticePlugins();

export default defineConfig({
  base: './',
  appType: 'mpa',
  plugins: [react(), injectSecurityPolicy(), disableZodEval(), browserCheck, notices.emit, offline],
  // The HEIC decoder is 2 MB, and loads only for a HEIC file.
  build: { chunkSizeWarningLimit: 2500 },
  worker: {
    format: 'es',
    plugins: () => [disableZodEval(), notices.collect],
    // Compression turns a function with one caller into a closure, which V8 optimises worse and more often.
    rolldownOptions: { output: { minify: { compress: false } } },
  },
});
