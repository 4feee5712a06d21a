import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { fitRecordTokeniser } from './fit-tokeniser.ts';

const combineWords = (firstWords, secondWords) =>
  firstWords.split(' ').flatMap((first) => secondWords.split(' ').map((second) => `${first} ${second}`));
const TITLES = {
  en: combineWords('black red small striped woollen', 'jacket skirt shirt scarf handbag trousers'),
  de: combineWords('schwarze rote kleine gestreifte leichte', 'Tasche Jacke Hose Bluse Mütze Sandale'),
  es: combineWords('chaqueta falda camisa mochila bufanda', 'negra roja pequeña estampada ligera amarilla'),
  it: combineWords('borsa giacca gonna camicia sciarpa', 'nera rossa piccola leggera gialla bianca'),
  nl: combineWords('zwarte rode kleine gestreepte lichte', 'tas jas broek jurk laars trui'),
  sv: combineWords('svart röd liten randig lätt', 'väska jacka kjol tröja halsduk klänning'),
  ru: combineWords('чёрная красная маленькая кожаная лёгкая', 'сумка куртка юбка рубашка кепка блузка'),
};

async function detect(texts) {
  const { languages, minorLanguages } = (await fitRecordTokeniser(texts.map((text) => ({ text })))).settings;
  return [languages.toSorted(), minorLanguages];
}

test.each(['en', 'de', 'es', 'it', 'nl', 'sv'])('detects %s in titles of two words', async (language) => {
  expect(await detect(TITLES[language])).toEqual([[language], []]);
});

test('reads Latin words as English amid another script, and without text', async () => {
  expect(await detect(TITLES.ru)).toEqual([['en', 'ru'], []]);
  expect(await detect(['黒革の財布', '赤いバッグ'])).toEqual([['en'], []]);
  expect(await detect([undefined, ''])).toEqual([['en'], []]);
});

test('detects both languages of a sheet whose rows alternate', async () => {
  const texts = range(1200).map((index) => TITLES[index % 2 ? 'de' : 'it'][(index >> 1) % 30]);
  expect(await detect(texts)).toEqual([['de', 'it'], []]);
});

test('a language of a few rows is a minor one', async () => {
  expect(await detect([...range(15).flatMap(() => TITLES.en), ...TITLES.es])).toEqual([['en'], ['es']]);
});
