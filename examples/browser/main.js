// Trains on the chosen directory, inside the page.
import { openWorkspace } from 'sightwords';

const [input] = document.getElementsByTagName('input');
const [output] = document.getElementsByTagName('output');

async function classifyDirectory() {
  const workspace = await openWorkspace(input.files ?? [], { recipe: 'classify' });
  const { evaluation } = await workspace.run({ onProgress: ({ stage }) => (output.value = stage) });
  output.value = `Accuracy: ${evaluation?.variants[0].accuracy.toFixed(3)}`;
  workspace.close();
}

input.addEventListener('change', () => {
  classifyDirectory().catch((error) => (output.value = String(error)));
});
