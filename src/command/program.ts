// The command's arguments and help. Each action imports its code when it runs.
import { createRequire } from 'node:module';
import { Argument, Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { PRESETS } from '../pipeline/presets.ts';
import { createNodePlatform } from '../platform/node/platform.ts';
import { PRETRAINED_MODEL_IDS } from '../pretrained/catalogue.ts';
import type { Shard } from './apply.ts';

/** This module is two levels below the package's root, in src/ and in lib/ alike. */
const manifest = createRequire(import.meta.url)('../../package.json') as { version: string };
// There is no fallback port: the browser stores projects by origin, so they would seem to be lost.
const DEFAULT_PORT = 7448;
const MAX_PORT = 65_535;
const INPUT_HELP = 'directories, archives, tables and images, or one .sightwords project';

/** The option may be repeated too. */
const parseList = (value: string, previous: string[] = []) => [...previous, ...value.split(',')];

function parseNumber(value: string): number {
  if (!value.trim() || !Number.isFinite(Number(value))) throw new InvalidArgumentError('Expected a number.');
  return Number(value);
}

function parsePort(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > MAX_PORT)
    throw new InvalidArgumentError(`--port needs a number up to ${MAX_PORT}.`);
  return Number(value);
}

function parseWorkerCount(value: string): number {
  if (!/^[1-9]\d{0,2}$/.test(value)) throw new InvalidArgumentError('Expected an integer from 1 to 999.');
  return Number(value);
}

function parseShard(value: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(value)?.slice(1).map(Number) ?? [];
  if (!(index >= 1 && index <= count)) throw new InvalidArgumentError('Expected I/N with I from 1 to N, such as 2/8.');
  return { index, count };
}

const formatExamples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** The workers start while this thread loads the subcommand and reads the input. */
function startPlatform({ workers }: { workers?: number }) {
  const platform = createNodePlatform(workers);
  platform.warmUp();
  return platform;
}

function addEngineCommand(program: Command, name: string) {
  return program
    .command(name)
    .option('--workers <count>', 'threads that decode and describe images (default: one per core)', parseWorkerCount)
    .option('--image-column <name>', 'the column of the table that names the images (default: guessed)');
}

function addTrainingCommand(program: Command, name: string) {
  return addEngineCommand(program, name)
    .argument('<input...>', INPUT_HELP)
    .option('--label-column <name>', 'the column of the table that holds the classes (default: guessed)')
    .option('--pretrained <ids>', `downloaded models to use: ${PRETRAINED_MODEL_IDS.join(', ')}`, parseList)
    .option('--save-model <file>', 'also write a .sightwords-model file')
    .option('--save-project <file>', 'also write a .sightwords project, which the page opens');
}

export function createProgram() {
  const program = new Command('sightwords')
    .description(
      'Trains and applies image classifiers on this computer. With no command, serves the page and opens it.',
    )
    .version(manifest.version)
    .exitOverride()
    .showHelpAfterError()
    .enablePositionalOptions()
    .helpCommand(true)
    .addHelpText(
      'after',
      formatExamples('sightwords', 'sightwords run photos --out results.json', 'sightwords fill --help'),
    )
    .addHelpText('afterAll', '\nExit codes: 0 success, 1 failure, 2 invalid usage, 130 interrupted.');

  addTrainingCommand(program, 'run')
    .description('Train and score, and write results.json.')
    .option('--recipe <id|file>', `${Object.keys(PRESETS).join(', ')}, or a JSON file (default: all that apply)`)
    .option('--terms <terms>', 'comma-separated terms of an attribute recipe, or classes of zero-shot', parseList)
    .addOption(new Option('--model <file>', 'apply a saved model instead').conflicts(['recipe', 'terms', 'pretrained']))
    .option('--out <file>', 'where to write the results (default: standard output)')
    .addHelpText(
      'after',
      formatExamples(
        'sightwords run photos --recipe classify --out results.json --save-model photos.sightwords-model',
        'sightwords run bags.zip --recipe attributes --terms red,black | jq .rankings.red[0]',
      ),
    )
    .action(async (inputs, options) => {
      const platform = startPlatform(options);
      await (await import('./projects.ts')).executeRun(platform, inputs, options);
    });

  addTrainingCommand(program, 'fill')
    .description('Fill the gaps in a sheet, and write a copy of it in its own format.')
    .requiredOption('--out <sheet>', 'where to write the filled sheet')
    .option('--columns <names>', 'comma-separated columns to fill (default: all with gaps and few values)', parseList)
    .option('--precision <fraction>', 'the fraction of filled cells that must be right (default: 0.9)', parseNumber)
    .addOption(new Option('--model <file>', 'apply a saved fill model instead').conflicts(['columns', 'pretrained']))
    .option('--table <path>', 'the table to write, where the input has several (default: the last)')
    .option('--no-source-columns', 'add no source and confidence columns')
    .addHelpText(
      'after',
      formatExamples(
        'sightwords fill week-1 --columns colour,type --out filled.xlsx --save-model shop.sightwords-model',
        'sightwords fill week-2 --model shop.sightwords-model --precision 0.95 --out filled.xlsx',
      ),
    )
    .action(async (inputs, options) => {
      const platform = startPlatform(options);
      await (await import('./projects.ts')).executeFill(platform, inputs, options);
    });

  addEngineCommand(program, 'sort')
    .description('Copy images into a directory for each class.')
    .argument('<input...>', INPUT_HELP)
    .requiredOption('--model <file>', 'a model or project file')
    .requiredOption('--out <directory>', 'a new or empty directory')
    .option('--column <name>', 'the column of a fill model to sort by')
    .addHelpText('after', formatExamples('sightwords sort inbox --model photos.sightwords-model --out sorted'))
    .action(async (inputs, options) => {
      const platform = startPlatform(options);
      await (await import('./projects.ts')).executeSort(platform, inputs, options);
    });

  addEngineCommand(program, 'apply')
    .description('Print a prediction for each image as JSON Lines.')
    .argument('<model>', 'a model or project file')
    .argument('<input>', 'a directory or archive, or - for paths or JSON records on standard input')
    .addOption(
      new Option('--shard <i/n>', 'score only part i of n')
        .argParser(parseShard)
        .default({ index: 1, count: 1 }, '1/1'),
    )
    .addHelpText(
      'after',
      formatExamples(
        'sightwords apply photos.sightwords-model inbox',
        "find /data -name '*.jpg' | sightwords apply photos.sightwords-model - --shard 2/8 > part-2.jsonl",
        `echo '{"path": "a.jpg", "text": "Red leather clutch"}' | sightwords apply bags.sightwords-model -`,
      ),
    )
    .action(async (model, input, options) => {
      const platform = startPlatform(options);
      await (await import('./apply.ts')).executeApply(platform, model, input, options);
    });

  program
    .command('download')
    .description('Fetch a pretrained model for --pretrained and the served page, and print its directory.')
    .addArgument(new Argument('<id>', 'the model').choices(PRETRAINED_MODEL_IDS))
    .addHelpText('after', '\nHF_ENDPOINT names a mirror of the hub, and SIGHTWORDS_MODELS the directory for models.')
    .addHelpText('after', formatExamples('sightwords download dinov2-small'))
    .action(async (id) => (await import('./download.ts')).executeDownload(id));

  // Last, because subcommands inherit settings, and this one makes a mistyped subcommand an argument.
  return program
    .option('--port <number>', 'the port to serve on; each has its own saved projects', parsePort, DEFAULT_PORT)
    .option('--no-open', 'print the address without opening it')
    .allowExcessArguments()
    .action(async (options, { args }) => {
      if (args.length > 0) program.error(`error: unknown command '${args[0]}'`);
      await (await import('./serve.ts')).serveSite(options);
    });
}
