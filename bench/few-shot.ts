// node bench/few-shot.ts [DRAW_COUNT [scenes|catalogue]]: the accuracy of `classify` from a few images per class,
// beside nearest neighbour on the same features. Vocabularies are fitted on each draw's training images alone.
import { readdirSync, readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { argMax, mean, range, sigmoid } from '../src/math/arrays.ts';
import { getRow } from '../src/math/matrix.ts';
import { createRandom } from '../src/math/random.ts';
import { PRESETS } from '../src/pipeline/presets.ts';
import type { RecipeFor } from '../src/pipeline/recipe.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../src/testing/inline-engine.ts';
import { requireSharedData } from '../src/testing/shared-data.ts';
import { startMath } from '../src/testing/start-math.ts';

const EXAMPLE_COUNTS = [1, 2, 5, 10];
const TEST_IMAGE_COUNT = 300;
const NEAREST_NEIGHBOUR = { kind: 'nearest-neighbours', neighbours: 1, distance: 'euclidean' } as const;

interface LabelledImage {
  /** The path of the file. */
  readonly id: string;
  readonly label: string;
}

function listScenes(split: string): LabelledImage[] {
  const directory = requireSharedData(`scenes15/${split}`);
  return readdirSync(directory).flatMap((label) =>
    readdirSync(`${directory}/${label}`).map((name) => ({ id: `${directory}/${label}/${name}`, label })),
  );
}

function listProducts(): LabelledImage[] {
  const directory = requireSharedData('catalogue');
  const text = readFileSync(`${directory}/products.csv`, 'utf8');
  const { data } = Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true });
  return data.map((row) => ({ id: `${directory}/images/${row.image_name}`, label: row.product_type }));
}

const DATASETS = {
  scenes: () => ({ trainingPool: listScenes('train'), testPool: listScenes('test') }),
  catalogue: () => ({ trainingPool: listProducts(), testPool: listProducts() }),
};

/** Within a draw, the test images stay the same, and each training set contains the smaller ones. */
function drawImages({ trainingPool, testPool }: ReturnType<typeof DATASETS.scenes>, draw: number) {
  const random = createRandom(draw);
  const imagesByClass = [...Map.groupBy(random.shuffle(trainingPool), ({ label }) => label).values()];
  const takeTrainingImages = (count: number) => imagesByClass.flatMap((images) => images.slice(0, count));
  const trainingIds = new Set(takeTrainingImages(Math.max(...EXAMPLE_COUNTS)).map(({ id }) => id));
  const testImages = random.shuffle(
    testPool.filter(({ id }) => !trainingIds.has(id)),
    TEST_IMAGE_COUNT,
  );
  return { takeTrainingImages, testImages };
}

/** The accuracy and the mean confidence of `classify`, then the accuracy of nearest neighbour. */
async function evaluateDraw(trainingImages: readonly LabelledImage[], testImages: readonly LabelledImage[]) {
  const request = createTestRequest([
    ...trainingImages.map((image) => ({ ...image, split: 'train' as const })),
    ...testImages.map((image) => ({ ...image, split: 'test' as const })),
  ]);
  const [engine, options] = [createInlineEngine(), createTestOptions((path) => readFileSync(path))];
  const recipe = PRESETS.classify.recipe as RecipeFor<'categories'>;
  const evaluateLearner = async (learner: typeof recipe.learner) => {
    const job = { recipe: { ...recipe, learner } };
    const { records, model, result } = await runRecipe(engine, request, options, job);
    if (result.job !== 'categories') throw new Error(`Expected a categories result, got ${result.job}.`);
    const predictions = records.flatMap(({ split, label }, rowIndex) => {
      const scores = getRow(result.scores, rowIndex);
      const output = argMax(scores);
      return split === 'test' ? { isCorrect: model.outputs[output] === label, score: scores[output] } : [];
    });
    return [
      mean(predictions.map(({ isCorrect }) => Number(isCorrect))),
      mean(predictions.map(({ score }) => sigmoid(score))),
    ];
  };
  const [accuracy, confidence] = await evaluateLearner(recipe.learner);
  const [baselineAccuracy] = await evaluateLearner(NEAREST_NEIGHBOUR);
  return [accuracy, confidence, baselineAccuracy];
}

await startMath();
const [drawCount = '5', requestedName] = process.argv.slice(2);
console.log('| Data | Examples per class | Accuracy | Mean confidence | Nearest neighbour |\n|---|---|---|---|---|');
for (const [name, openDataset] of Object.entries(DATASETS)) {
  if (requestedName && name !== requestedName) continue;
  const dataset = openDataset();
  const draws = range(Number(drawCount)).map((draw) => drawImages(dataset, draw + 1));
  for (const count of EXAMPLE_COUNTS) {
    const results: number[][] = [];
    for (const { takeTrainingImages, testImages } of draws)
      results.push(await evaluateDraw(takeTrainingImages(count), testImages));
    const cells = range(3).map((index) => `${(100 * mean(results.map((result) => result[index]))).toFixed(1)}%`);
    console.log(`| ${[name, count, ...cells].join(' | ')} |`);
  }
}
