// Trains on a directory of class directories, saves the model, and predicts the images that follow it.
//   node classify.js photos new/1.jpg new/2.jpg
import { writeFile } from 'node:fs/promises';
import { openModel, openWorkspace } from 'sightwords';

const [directory, ...imagePaths] = process.argv.slice(2);

const workspace = await openWorkspace(directory, { recipe: 'classify' });
const { evaluation } = await workspace.run();
console.log(`Accuracy: ${evaluation?.variants[0].accuracy.toFixed(3)}`);

const modelFile = await workspace.exportModel();
await writeFile(modelFile.name, modelFile.stream());
workspace.close();

const model = await openModel(modelFile.name);
for (const { path, label, reason } of await model.predict(imagePaths)) console.log(`${path}: ${label ?? reason}`);
