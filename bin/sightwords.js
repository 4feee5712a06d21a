#!/usr/bin/env node
// Node does not strip types under node_modules, so the command is built from src/command/ into lib/.
import './check-node.js';
import { existsSync } from 'node:fs';
import module from 'node:module';

const entryUrl = new URL('../lib/node/command.js', import.meta.url);
if (!existsSync(entryUrl)) {
  console.error('The sightwords command is not built. Run "npm run build" first.');
  process.exit(1);
}
module.enableCompileCache();
// An old Node would fail to link a static import before the version check runs.
void import(entryUrl.href);
