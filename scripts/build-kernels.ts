// Compiles the SIMD kernels twice from one source: with relaxed SIMD, and without for engines that lack it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

// The compiler runs as a command because its typings declare globals that would weaken those of all the source.
const COMPILER = fileURLToPath(import.meta.resolve('assemblyscript/bin/asc.js'));
const FEATURES = { plain: 'simd', relaxed: 'simd,relaxed-simd' };

async function compileKernels(directory: string): Promise<void> {
  const compilations = Object.entries(FEATURES).map(async ([build, features]) => {
    const compilerArguments = [
      // The exports of these files are callable from TypeScript. Subdirectories are internal.
      ...globSync(`${directory}/*.ts`).sort(),
      ...['--outFile', `${directory}/build/${build}.wasm`],
      ...['--enable', features],
      ...['--runtime', 'stub'],
      ...['--bindings', 'raw'],
      ...['--uncheckedBehavior', 'always'],
      ...['--use', 'abort='],
      // Vectors only pass between the kernels' own files, never to the caller.
      ...['--disableWarning', '112'],
      '-O3',
      '--noAssert',
    ];
    const compiler = spawn(process.execPath, [COMPILER, ...compilerArguments], { stdio: 'inherit' });
    await once(compiler, 'exit');
    if (compiler.exitCode !== 0) process.exit(1);
  });
  await Promise.all(compilations);
}

/** Writes the binaries as a module, which loads in Node and in every kind of worker with no set-up. */
function embedBinaries(directory: string): void {
  const lines = Object.keys(FEATURES).map(
    (build) => `export const ${build}: string = '${readFileSync(`${directory}/build/${build}.wasm`, 'base64')}';\n`,
  );
  writeFileSync(`${directory}/build/binaries.ts`, lines.join(''));
}

await Promise.all(['src/math/kernels', 'src/pretrained/kernels'].map(compileKernels));
embedBinaries('src/pretrained/kernels');
