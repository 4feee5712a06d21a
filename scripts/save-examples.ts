// Writes the fixtures of the current format version. Those of earlier versions stay, because they must still open.
import { writeFile } from 'node:fs/promises';
import { RESULTS_VERSION } from '../src/formats/results.ts';
import { FORMAT_VERSION } from '../src/storage/project.ts';
import { openExampleProject } from '../src/testing/example-project.ts';
import { startMath } from '../src/testing/start-math.ts';

const OUTPUT_DIRECTORY = 'src/storage/files/fixtures';

await startMath();
const { persistence, getProject, exportResults } = await openExampleProject([
  'classify',
  'attributes',
  'similar',
  'bags-bayes',
  'colour-svm',
  'scenes-bow',
  'normal-bayes',
]);
const { id, runs } = getProject();
for (const { name, blob } of [await persistence.exportProject(id), await persistence.exportModels([runs[0]])]) {
  await writeFile(`${OUTPUT_DIRECTORY}/version-${FORMAT_VERSION}.${name.split('.').at(-1)}`, await blob.bytes());
}
const { blob } = await exportResults(runs.slice(0, 3));
await writeFile(`${OUTPUT_DIRECTORY}/version-${RESULTS_VERSION}.results.json`, await blob.bytes());
