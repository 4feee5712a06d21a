// Plays a person who answers "Ask me" truthfully, and prints the coverage and the true precision as the answers add up.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import type { Annotations } from '../src/dataset/annotations.ts';
import { findIndices, range } from '../src/math/arrays.ts';
import { createColumnViews, type FillRun } from '../src/pipeline/fill/cells.ts';
import { PRESETS } from '../src/pipeline/presets.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../src/testing/inline-engine.ts';
import { requireSharedData } from '../src/testing/shared-data.ts';
import { startKernelBuild, startMath } from '../src/testing/start-math.ts';

const REPORTED_ANSWER_COUNTS = [0, 20, 50, 100, 200];
/** The column is retrained after this many answers. */
const ANSWER_BATCH_SIZE = 10;
const BASIC_COLOURS = 'black brown tan navy grey blue red white green beige olive pink gold orange purple silver'.split(
  ' ',
);

interface Product {
  readonly image: string;
  readonly value: string;
}

await startMath();
await startKernelBuild('relaxed');
const directory = requireSharedData('catalogue');
const options = createTestOptions((path) => readFileSync(`${directory}/images/${path}`));
const { data: rows } = Papa.parse<Record<string, string>>(readFileSync(`${directory}/products.csv`, 'utf8'), {
  header: true,
  skipEmptyLines: true,
});

/** In an order that is random, but the same every time. */
function listProducts(column: string): Product[] {
  const hashImage = ({ image }: Product) => createHash('sha1').update(image).digest('hex');
  return rows
    .map((row) => ({ image: row.image_name, value: row[column] }))
    .sort((a, b) => (hashImage(a) < hashImage(b) ? -1 : 1));
}

/** The sheet has the photos and one column, whose value only `givenProducts` have. */
async function playAnswers(name: string, products: readonly Product[], givenProducts: readonly Product[]) {
  const givenSet = new Set(givenProducts);
  const expectedValues = new Map(products.map(({ image, value }) => [image, value]));
  const request = createTestRequest(
    products.map((product) => ({ id: product.image, cells: [givenSet.has(product) ? product.value : ''] })),
    { id: name, columns: [{ name, role: 'target' }] },
  );
  const { records } = request.dataset;
  const engine = createInlineEngine();
  const labels = new Map<string, string>();
  const annotations: Annotations = new Map([[name, { labels, relevance: new Map(), audits: new Map() }]]);
  const table = [];
  let run: FillRun | undefined;
  for (const answerCount of range(Math.max(...REPORTED_ANSWER_COUNTS) / ANSWER_BATCH_SIZE + 1).map(
    (batch) => batch * ANSWER_BATCH_SIZE,
  )) {
    const startUsage = process.cpuUsage();
    const job = { recipe: PRESETS.fill.recipe, annotations, extractors: run?.model.extractors, columns: [name] };
    run = { ...(await runRecipe(engine, request, options, job)), dataset: request.dataset } as FillRun;
    const cpuSeconds = process.cpuUsage(startUsage).user / 1e6;
    const [view] = createColumnViews(run, annotations);
    const { filled, empty, estimate } = view.summarise();
    const correctIndices = findIndices(records, ({ id }, recordIndex) => {
      const { state, value } = view.getCell(recordIndex);
      return state === 'filled' && value === expectedValues.get(id);
    });
    const formatPercent = (fraction = NaN) => `${(100 * fraction).toFixed(1)}%`;
    if (REPORTED_ANSWER_COUNTS.includes(answerCount)) {
      table.push({
        answers: answerCount,
        filled,
        coverage: formatPercent(filled / (filled + empty)),
        precision: formatPercent(correctIndices.length / filled),
        estimate: `${formatPercent(estimate?.precision)} (${formatPercent(estimate?.low)} to ${formatPercent(estimate?.high)})`,
        'CPU seconds': Number(cpuSeconds.toFixed(2)),
      });
    }
    for (const { id } of view.listQuestions(ANSWER_BATCH_SIZE).map((recordIndex) => records[recordIndex]))
      labels.set(id, expectedValues.get(id) ?? '');
  }
  console.log(`${name}: ${givenProducts.length} of ${products.length} cells given`);
  console.table(table);
}

const colours = listProducts('color').filter(({ value }) => BASIC_COLOURS.includes(value));
await playAnswers('colour', colours, colours.slice(0, colours.length / 4));
const types = listProducts('product_type');
await playAnswers(
  'type',
  types,
  [...Map.groupBy(types, ({ value }) => value).values()].flatMap((products) => products.slice(0, 5)),
);
