// node bench/attributes.ts [bags|catalogue|carry-over]...: the average precision of the attributes recipe on the bags'
// colours, on catalogue products whose text it never saw, and from one shop to another. Runs through the workspace.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import Papa from 'papaparse';
import sharp from 'sharp';
import { TERMS_COLUMN } from '../src/dataset/annotations.ts';
import { computeAveragePrecision, rankByScore } from '../src/evaluate/ranking.ts';
import { findIndices, mean, range } from '../src/math/arrays.ts';
import { getColumn } from '../src/math/matrix.ts';
import { PRESETS } from '../src/pipeline/presets.ts';
import type { Recipe, RecipeFor } from '../src/pipeline/recipe.ts';
import type { JobRun } from '../src/pipeline/run.ts';
import { decodeImage } from '../src/platform/node/decode-image.ts';
import { createTestPlatform } from '../src/testing/platform.ts';
import { requireSharedData } from '../src/testing/shared-data.ts';
import { startMath } from '../src/testing/start-math.ts';
import { createTextFile } from '../src/testing/workspace.ts';
import { COLOUR_SYNONYMS } from '../src/text/colours.ts';
import { findMentions } from '../src/text/mining.ts';
import { mineWeakLabels } from '../src/text/weak-labels.ts';
import { withSetting, withTerms } from '../src/workspace/recipes.ts';
import { createWorkspace } from '../src/workspace/workspace.ts';

const COLOURS = ['black', 'brown', 'red', 'silver', 'gold'];
const CATALOGUE_TERMS = ['black', 'brown', 'red', 'blue', 'white', 'green', 'boot', 'sandal', 'backpack', 'wallet'];
const COMMON_COLOURS = ['black', 'brown', 'red', 'blue', 'white', 'green', 'grey', 'pink', 'beige'];
/** A catalogue pixel whose channels are all above this is background. */
const MIN_BACKGROUND_LEVEL = 245;
const ROUND_COUNT = 4;
const ANNOTATIONS_PER_ROUND = 10;

type AttributeRun = JobRun<'attributes'>;

await startMath();
const workspace = createWorkspace(createTestPlatform({ decodeImage }));
const runRecipe = (recipe: Recipe) => workspace.runRecipe(recipe) as Promise<AttributeRun>;

function readCsv<Row>(name: string, header: boolean): Row[] {
  return Papa.parse<Row>(readFileSync(requireSharedData(name), 'utf8'), { header, skipEmptyLines: true }).data;
}

function readDirectory(name: string) {
  const directory = requireSharedData(name);
  return readdirSync(directory).map((path) => ({ path, bytes: readFileSync(`${directory}/${path}`) }));
}

/** Each output's average precision over `rows`, and their mean. */
function evaluateRun(run: AttributeRun, rows: number[], isRelevant: (row: number, output: number) => boolean) {
  const precisions = run.model.outputs.map((name, output) => {
    const ranking = rankByScore(getColumn(run.result.scores, output), rows);
    return [name, computeAveragePrecision(ranking.map((row) => isRelevant(row, output)))] as const;
  });
  const entries = [...precisions, ['mAP', mean(precisions.map(([, precision]) => precision))] as const];
  return Object.fromEntries(entries.map(([name, value]) => [name, Number(value.toFixed(3))]));
}

async function benchmarkBags(): Promise<void> {
  await workspace.openFiles(readDirectory('bags'));
  const { records } = workspace.getProject().dataset;
  const colours = new Map(readCsv<[string, string]>('bag-colours.csv', false));
  const hasColour = (row: number, output: number) => colours.get(records[row].id) === COLOURS[output];
  // The course's test set: descriptions that do not name exactly one of the colours.
  const testRows = findIndices(records, ({ text = '' }) => {
    const mentions = findMentions(text, COLOURS, { mining: 'exact', synonyms: [] });
    return new Set(mentions.map(({ term }) => term)).size !== 1;
  });

  const recipe = withTerms(PRESETS.attributes.recipe, COLOURS);
  const variants = {
    'colour-svm': PRESETS['colour-svm'].recipe,
    'attributes, exact mining': withSetting(recipe, ['labels', 'mining'], 'exact'),
    attributes: recipe,
    ...Object.fromEntries([2, 3, 4, 5].map((seed) => [`attributes, seed ${seed}`, { ...recipe, seed }])),
  };
  const table = [];
  for (const [name, variant] of Object.entries(variants))
    table.push({ name, ...evaluateRun(await runRecipe(variant), testRows, hasColour) });
  console.table(table);

  // Annotates the records nearest to even odds, and compares the rankings of the records that were never annotated.
  const firstRun = await runRecipe(recipe);
  const annotatedRows = new Set<number>();
  const rounds = [];
  for (let run = firstRun, round = 1; round <= ROUND_COUNT; round++) {
    for (const [output, value] of COLOURS.entries()) {
      const certainties = getColumn(run.result.scores, output).map((score) => -Math.abs(score));
      const candidates = range(records.length).filter((row) => !annotatedRows.has(row));
      for (const row of rankByScore(certainties, candidates).slice(0, ANNOTATIONS_PER_ROUND)) {
        const change = { column: TERMS_COLUMN, value, recordIds: [records[row].id] };
        workspace.setRelevance(run.dataset, { ...change, isRelevant: hasColour(row, output) });
        annotatedRows.add(row);
      }
    }
    run = (await workspace.retrain(run)) as AttributeRun;
    const rows = testRows.filter((row) => !annotatedRows.has(row));
    rounds.push({
      annotations: annotatedRows.size,
      'first run, mAP': evaluateRun(firstRun, rows, hasColour).mAP,
      'retrained, mAP': evaluateRun(run, rows, hasColour).mAP,
    });
  }
  console.table(rounds);
}

/** One product in four keeps its title. The others are evaluated against their colour and type columns. */
async function benchmarkCatalogue(): Promise<void> {
  const products = readCsv<Record<string, string>>('catalogue/products.csv', true).sort((a, b) =>
    a.image_name < b.image_name ? -1 : 1,
  );
  const titles = products.flatMap(({ image_name: path, name }, row) =>
    row % 4 === 0 ? createTextFile(`${path}.txt`, name) : [],
  );
  await workspace.openFiles([...readDirectory('catalogue/images'), ...titles]);
  const recipe = withTerms(PRESETS.attributes.recipe, CATALOGUE_TERMS) as RecipeFor<'attributes'>;
  const run = await runRecipe(recipe);
  const cells = products.map(({ color, product_type: type }) => `${color}. ${type}`);
  const { data, cols } = mineWeakLabels(cells, run.model.outputs, recipe.labels);
  const untitledRows = findIndices(run.records, ({ text }) => !text);
  console.table([evaluateRun(run, untitledRows, (row, output) => data[row * cols + output] > 0)]);
}

/** The workspace takes ownership of the buffers that it is given. */
const copyFiles = (files: readonly { path: string; bytes: Uint8Array }[]) =>
  files.map(({ path, bytes }) => ({ path, bytes: new Uint8Array(bytes) }));

/** The basic colour that a cell of the colour column names, if it names exactly one. */
function findColourFamily(cell: string): string | undefined {
  const families = COLOUR_SYNONYMS.filter(({ term, words }) =>
    new RegExp(`\\b(${[term, ...words].join('|')})\\b`).test(cell),
  );
  return families.length === 1 && !/multi|\//.test(cell) ? families[0].term : undefined;
}

/** Replaces the white background of a product's photo with `scene`. */
async function replaceBackground(photo: Uint8Array, scene: Uint8Array): Promise<Buffer<ArrayBuffer>> {
  const { data, info } = await sharp(photo).toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
  const background = await sharp(scene).resize(info.width, info.height).toColourspace('srgb').raw().toBuffer();
  for (let offset = 0; offset < data.length; offset += 3) {
    if (Math.min(data[offset], data[offset + 1], data[offset + 2]) > MIN_BACKGROUND_LEVEL)
      background.copy(data, offset, offset, offset + 3);
  }
  return Buffer.from(await sharp(data, { raw: info }).jpeg({ quality: 90, optimiseCoding: false }).toBuffer());
}

/**
 * The bags' model is applied to a half of the catalogue, as photographed and in front of holiday scenes. Then every
 * other product of that half keeps its title, both ways round, and the rest are evaluated.
 */
async function benchmarkCarryOver(): Promise<void> {
  const products = readCsv<Record<string, string>>('catalogue/products.csv', true);
  const colours = new Map(products.map(({ image_name: path, color }) => [path, findColourFamily(color)]));
  const photos = new Map(readDirectory('catalogue/images').map(({ path, bytes }) => [path, bytes]));
  const scenes = readDirectory('similar').filter(({ path }) => path.endsWith('.jpg'));
  const halves = Map.groupBy(products, ({ image_name: path }) =>
    createHash('sha1').update(`half ${path}`).digest()[0] % 2 ? 'held out' : 'development',
  );
  const evaluateColours = (run: AttributeRun) =>
    evaluateRun(
      run,
      findIndices(run.records, ({ id, text }) => !text && colours.get(id)),
      (row, output) => colours.get(run.records[row].id) === run.model.outputs[output],
    );
  function createRecipe(terms: string[], version: number): Recipe {
    const recipe = withTerms(PRESETS.attributes.recipe, terms);
    return { ...recipe, features: recipe.features.map((settings) => ({ ...settings, version })) };
  }

  await workspace.openFiles(readDirectory('bags'));
  const bagModels = [];
  for (const version of [1, 2]) bagModels.push((await runRecipe(createRecipe(COLOURS, version))).model);
  const [appliedTable, trainedTable]: object[][] = [[], []];
  for (const [half, halfProducts] of halves) {
    const white = halfProducts.map(({ image_name: path }) => ({ path, bytes: photos.get(path)! }));
    const scene = [];
    for (const [index, { path, bytes }] of white.entries())
      scene.push({ path, bytes: await replaceBackground(bytes, scenes[index % scenes.length].bytes) });
    for (const [background, files] of Object.entries({ white, scene })) {
      for (const [index, run] of (await workspace.applyModels(bagModels, copyFiles(files))).entries())
        appliedTable.push({ half, background, version: index + 1, ...evaluateColours(run as AttributeRun) });
      for (const fold of range(2)) {
        const titles = halfProducts.flatMap(({ image_name: path, name }, row) =>
          row % 2 === fold ? createTextFile(`${path}.txt`, name) : [],
        );
        await workspace.openFiles([...copyFiles(files), ...titles]);
        for (const version of [1, 2]) {
          const run = await runRecipe(createRecipe(COMMON_COLOURS, version));
          trainedTable.push({ half, background, fold, version, ...evaluateColours(run) });
        }
      }
    }
  }
  console.table(appliedTable);
  console.table(trainedTable);
}

const BENCHMARKS = { bags: benchmarkBags, catalogue: benchmarkCatalogue, 'carry-over': benchmarkCarryOver };
const requestedNames = process.argv.slice(2);
for (const [name, benchmark] of Object.entries(BENCHMARKS))
  if (requestedNames.length === 0 || requestedNames.includes(name)) await benchmark();
