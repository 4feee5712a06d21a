// Finds the reference tools, and installs those that are missing.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'sightwords');
const TOOLS_DIRECTORY = import.meta.dirname;

const isOnPath = (program: string) => !spawnSync(program, ['--help']).error;
const exitsSuccessfully = (program: string, args: string[], input?: string) =>
  spawnSync(program, args, { input }).status === 0;
/** An installer's output goes to stderr, so that stdout holds only results. */
const runInstaller = (program: string, args: string[]) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

function installFromDebian(...packages: string[]): void {
  if (process.getuid?.() !== 0 || !isOnPath('apt-get')) {
    throw new Error(`A reference tool is missing. On Debian or Ubuntu: sudo apt-get install ${packages.join(' ')}`);
  }
  runInstaller('apt-get', ['update', '-qq']);
  runInstaller('apt-get', ['install', '-y', '-qq', ...packages]);
}

function installRequirements(python: string, fileName: string): void {
  runInstaller(python, [
    '-m',
    'pip',
    'install',
    '-q',
    '--disable-pip-version-check',
    '-r',
    join(TOOLS_DIRECTORY, fileName),
  ]);
}

/** Returns a Python with the packages of requirements.txt. */
function installPython(): string {
  if (process.env.SIGHTWORDS_PYTHON) return process.env.SIGHTWORDS_PYTHON;
  const basePython = `python${readFileSync(join(TOOLS_DIRECTORY, '../.python-version'), 'utf8').trim()}`;
  const environmentDirectory = join(CACHE_DIRECTORY, basePython);
  const python = join(environmentDirectory, 'bin/python');
  if (!existsSync(python)) {
    if (!isOnPath(basePython)) {
      throw new Error(
        `Install ${basePython}, or set SIGHTWORDS_PYTHON to a Python with OpenCV, scikit-learn and faiss.`,
      );
    }
    runInstaller(basePython, ['-m', 'venv', environmentDirectory]);
  }
  installRequirements(python, 'requirements.txt');
  return python;
}

function buildVlfeatBinding(): string {
  if (!exitsSuccessfully('cc', ['-E', '-'], '#include <vl/dsift.h>')) installFromDebian('gcc', 'libvlfeat-dev');
  const library = join(CACHE_DIRECTORY, 'vlfeat-binding.so');
  runInstaller('cc', ['-std=c23', '-O2', '-shared', '-fPIC', join(TOOLS_DIRECTORY, 'vlfeat.c'), '-o', library, '-lvl']);
  return library;
}

interface Tools {
  /** Has OpenCV, scikit-learn and faiss. */
  readonly python: string;
  /** With this environment, its scripts can `import vlfeat`. */
  readonly env: NodeJS.ProcessEnv;
}

/** Afterwards `svm-train` and `svm-predict` are on the path too. */
export function installTools(): Tools {
  mkdirSync(CACHE_DIRECTORY, { recursive: true });
  if (!isOnPath('svm-train')) installFromDebian('libsvm-tools');
  const env = {
    ...process.env,
    PYTHONPATH: TOOLS_DIRECTORY,
    PYTHONDONTWRITEBYTECODE: '1',
    VLFEAT_BINDING: buildVlfeatBinding(),
  };
  return { python: installPython(), env };
}

/** Separate from the other tools, because PyTorch takes several gigabytes. */
export function installTransformers(): void {
  if (!process.env.SIGHTWORDS_PYTHON) installRequirements(installPython(), 'requirements-pretrained.txt');
}
