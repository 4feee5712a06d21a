import { range } from '../src/math/arrays.ts';
import { runDirectory } from './support/app.ts';
import { drawImage, writeDirectory } from './support/directories.ts';
import { openScreen } from './support/screens.ts';
import { expect, test } from './support/test.ts';

test('inflected words are learnt, found and highlighted', async ({ page }) => {
  const files = range(16).flatMap((index) => [
    [`${index}.jpg`, drawImage('round', index % 2 ? 'red' : 'black', index)],
    [`${index}.txt`, `${index % 2 ? 'Rote' : 'Schwarze'} Tasche mit gestreiftem Futter, Nummer ${index}`],
  ]);
  await runDirectory(page, writeDirectory('taschen', files), 'attributes&terms=rot');
  await expect(page.locator('mark').first()).toHaveText('Rote');
  await openScreen(page, 'Explore');
  await page.getByRole('searchbox').fill('gestreifte');
  await expect(page.locator('mark').first()).toHaveText('gestreiftem');
});
