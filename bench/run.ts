// npm run bench [-- PART...]: times the production build in a real browser. Prints Markdown table rows.
import { cpus, totalmem } from 'node:os';
import { benchmarkBest, benchmarkBuilds, benchmarkCourse } from './speed/course.ts';
import { benchmarkExports } from './speed/exports.ts';
import { benchmarkFill } from './speed/fill.ts';
import {
  benchmarkClasses,
  benchmarkInputs,
  benchmarkPhotos,
  benchmarkSimilar,
  benchmarkStart,
} from './speed/inputs.ts';
import { benchmarkInteractions } from './speed/interactions.ts';
import { benchmarkHuge, benchmarkRepeats, benchmarkScale } from './speed/scale.ts';

const PARTS: Record<string, () => Promise<void>> = {
  course: benchmarkCourse,
  builds: benchmarkBuilds,
  best: benchmarkBest,
  start: benchmarkStart,
  inputs: benchmarkInputs,
  photos: benchmarkPhotos,
  classes: benchmarkClasses,
  similar: benchmarkSimilar,
  fill: benchmarkFill,
  waits: benchmarkInteractions,
  exports: benchmarkExports,
  scale: benchmarkScale,
  repeats: benchmarkRepeats,
  huge: benchmarkHuge,
};

const partNames = Object.keys(PARTS);
const requestedNames = process.argv.slice(2);
const unknownName = requestedNames.find((name) => !partNames.includes(name));
if (unknownName !== undefined)
  throw new Error(`Unknown part "${unknownName}": expected one of ${partNames.join(', ')}.`);
console.log(`${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`);
for (const name of requestedNames.length > 0 ? requestedNames : partNames) {
  console.log(`\n${name}`);
  await PARTS[name]();
}
