// Builds lib/: the command and the library for Node, the library for a page, and their declarations.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type InputOptions, type Plugin } from 'rolldown';
import { isolatedDeclarationSync } from 'rolldown/experimental';
import manifest from '../package.json' with { type: 'json' };
import { disableZodEval } from './security-policy.ts';

const OUTPUT_DIRECTORY = process.argv[2] ?? 'lib';
const FILE_REFERENCE = /new URL\('(\.[^']+)', import\.meta\.url\)|import\.meta\.resolve\('([^']+)'\)/g;

/** A warning from the bundler fails the build, unless a dependency is its cause. */
const onLog: InputOptions['onLog'] = (level, log, handleLog) => {
  if (log.code === 'PLUGIN_TIMINGS' || log.code === 'INEFFECTIVE_DYNAMIC_IMPORT' || log.id?.includes('node_modules'))
    return;
  handleLog(level === 'warn' ? 'error' : level, log);
};

/** Puts the worker scripts and binaries that the source locates by URL beside the chunks. */
const emitReferencedFiles: Plugin = {
  name: 'referenced-files',
  transform: {
    filter: { id: { exclude: /node_modules/ }, code: /import\.meta\.(url|resolve)/ },
    handler(code, importer) {
      return code.replace(FILE_REFERENCE, (_, relativePath?: string, specifier?: string) => {
        const path = specifier
          ? fileURLToPath(import.meta.resolve(specifier))
          : resolve(dirname(importer), relativePath!);
        const fileName = basename(path).replace(/\.ts$/, '.js');
        if (path.endsWith('.ts')) this.emitFile({ type: 'chunk', id: path, fileName });
        else this.emitFile({ type: 'asset', source: readFileSync(path), fileName });
        return `new URL('./${fileName}', import.meta.url)${specifier ? '.href' : ''}`;
      });
    },
  },
};

/**
 * Stands in for Vite's `?url` and `?worker&url`. Workers and binaries are embedded, because each bundler has its own
 * way to find such files in a dependency, and some have none.
 */
const embedReferencedFiles: Plugin = {
  name: 'embedded-files',
  resolveId: {
    filter: { id: /\?(worker&)?url$/ },
    async handler(source, importer) {
      const [specifier, query] = source.split('?');
      const resolved = await this.resolve(specifier, importer);
      return resolved && `\0${resolved.id}?${query}`;
    },
  },
  load: {
    filter: { id: /\?(worker&)?url$/ },
    async handler(id) {
      const [path, query] = id.slice(1).split('?');
      if (query === 'url')
        return {
          moduleType: 'js',
          code: `export default 'data:application/wasm;base64,${readFileSync(path, 'base64')}';`,
        };
      const { output } = await build({
        ...BROWSER_OPTIONS,
        input: path,
        write: false,
        output: { codeSplitting: false, minify: true },
      });
      const blob = `new Blob([${JSON.stringify(output[0].code)}], { type: 'text/javascript' })`;
      return { moduleType: 'js', code: `export default URL.createObjectURL(${blob});` };
    },
  },
};

const BROWSER_OPTIONS: InputOptions = {
  platform: 'browser',
  plugins: [embedReferencedFiles, disableZodEval()],
  transform: { define: { 'import.meta.env.DEV': 'false' } },
  onLog,
};

function writeDeclarations(name: string): void {
  const path = `src/library/${name}.ts`;
  const { code, errors } = isolatedDeclarationSync(path, readFileSync(path, 'utf8'));
  if (errors.length > 0) throw new Error(`The declarations of ${path} cannot be emitted: ${errors[0].message}`);
  writeFileSync(`${OUTPUT_DIRECTORY}/${name}.d.ts`, code.replaceAll(/\.ts(?=["'];)/g, '.js'));
}

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
['node', 'types'].forEach(writeDeclarations);
await Promise.all([
  build({
    input: { index: 'src/library/node.ts', command: 'src/command/main.ts' },
    platform: 'node',
    external: Object.keys(manifest.dependencies),
    // The ES modules of tfjs and zod shrink to the parts that are used.
    resolve: { mainFields: ['module', 'main'] },
    transform: { define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' } },
    plugins: [emitReferencedFiles],
    onLog,
    output: { dir: `${OUTPUT_DIRECTORY}/node`, comments: false, minify: { mangle: false } },
  }),
  build({
    ...BROWSER_OPTIONS,
    input: { index: 'src/library/browser.ts' },
    output: { dir: `${OUTPUT_DIRECTORY}/browser`, comments: false },
  }),
]);
