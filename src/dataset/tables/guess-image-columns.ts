// Finds the columns that name the images, by matching their cells to the files.
import { getNameHints, splitColumnName } from './column-names.ts';
import { getFilledCells, isRowNumberColumn, profileColumn, SAMPLE_SIZE, sampleEvenly } from './columns.ts';
import { getImageMatcher, matchColumn } from './match-images.ts';
import type { ColumnSelection, Table } from './table.ts';

/** `image` is absent where no column matches, or where several match equally well. */
export interface ImageColumnGuess extends Pick<ColumnSelection, 'image' | 'otherImages'> {
  /** The number of images that the best column names. */
  readonly matchCount: number;
  /** Explains an ambiguity that the user must resolve. */
  readonly question?: string;
}

/** These columns name images that are not photos of the record. */
const ANNOTATION_WORDS = /\b(mask|segmentation|seg|depth|label|annotation|logo|swatch|related|similar)s?\b/;
const SECONDARY_WORDS = /\b(additional|other|extra|more|gallery|alternate|variant|thumbnail|small)\b/;

/** A column's name only breaks a tie. */
export function guessImageColumns(table: Table, images: readonly string[]): ImageColumnGuess {
  const { path, rows } = table;
  const candidates = listCandidates(table, images);
  // A price or a count may equal a few file names by chance.
  const minMatchCount = Math.min(rows.length, images.length) / 2;
  let plausible = candidates.filter(
    ({ matchCount, ambiguousCount, score }) =>
      matchCount > ambiguousCount && (score > 0 || matchCount >= minMatchCount),
  );
  // A running number matches numbered images whatever their order, so it yields to any column of file names.
  const rowNumbers = plausible.filter(({ name, hasExtension }) => !hasExtension && isRowNumberColumn(table, name));
  const fileColumn =
    rowNumbers[0] && table.columns.find((name) => profileColumn(name, getFilledCells(table, name)).isFileName);
  if (fileColumn) plausible = plausible.filter((candidate) => !rowNumbers.includes(candidate));

  const maxMatchCount = Math.max(0, ...plausible.map(({ matchCount }) => matchCount));
  const [best, ...others] = plausible
    .filter(({ matchCount, hasExtension }) => matchCount >= (hasExtension ? 0.5 : 0.8) * maxMatchCount)
    // Among columns of file names the first is the main one, even if some of its files are missing.
    .sort((a, b) => b.score - a.score || (a.hasExtension ? 0 : b.matchCount - a.matchCount));
  if (!best) {
    const ambiguous = candidates.find(
      ({ ambiguousCount, score }) => ambiguousCount >= minMatchCount || (ambiguousCount > 0 && score > 0),
    );
    const question = ambiguous
      ? `The names under “${ambiguous.name}” in ${path} each fit several images. Add the folder to each name, or choose another column.`
      : fileColumn &&
        `The file names under “${fileColumn}” in ${path} fit no image, and “${rowNumbers[0].name}” may only count the rows. Choose the image column.`;
    return { matchCount: 0, question };
  }

  const mainImages = new Set(best.firstImages);
  const namesOtherRecords = ({ firstImages }: Candidate) => {
    const differing = firstImages.filter(
      (image, row) => image && best.firstImages[row] && image !== best.firstImages[row],
    );
    return differing.filter((image) => mainImages.has(image)).length > differing.length / 2;
  };
  const disagrees = ({ firstImages }: Candidate) =>
    firstImages.some((image, row) => image && best.firstImages[row] && image !== best.firstImages[row]);
  const rival = others.find(
    (other) => other.score === best.score && (other.hasExtension ? namesOtherRecords(other) : disagrees(other)),
  );
  if (rival) {
    return {
      matchCount: best.matchCount,
      question: `Both “${best.name}” and “${rival.name}” in ${path} name images, and not the same ones. Choose the image column.`,
    };
  }
  const otherImages = plausible
    .filter((other) => other !== best && other.hasExtension && !other.isAnnotation && !namesOtherRecords(other))
    .map(({ name }) => name);
  return {
    image: best.name,
    otherImages: otherImages.length > 0 ? otherImages : undefined,
    matchCount: best.matchCount,
  };
}

type Candidate = ReturnType<typeof listCandidates>[number];

function listCandidates(table: Table, images: readonly string[]) {
  const matchImages = getImageMatcher(images);
  // Only filled cells are sampled, since most rows may lack an image.
  const samples = table.columns.map((_, index) => {
    const filledRows = table.rows.filter((row) => row[index]);
    const sample = sampleEvenly(filledRows, SAMPLE_SIZE);
    const matches = sample.map((row) => matchImages(row[index], table, row)).filter((match) => match.images.length > 0);
    return {
      estimatedCount: matches.length && (matches.length / sample.length) * filledRows.length,
      hasExtension: matches.some((match) => match.hasExtension),
    };
  });
  const maxMatchCount = Math.min(table.rows.length, images.length);
  const hasMajority = samples.some(
    ({ estimatedCount, hasExtension }) => estimatedCount > (hasExtension ? maxMatchCount : table.rows.length) / 2,
  );
  return table.columns.map((name, index) => {
    const hasImageName = getNameHints(name).has('image');
    // The tenth image column is nearly empty.
    const isUnlikely =
      hasMajority &&
      samples[index].estimatedCount < maxMatchCount / 10 &&
      !hasImageName &&
      !samples[index].hasExtension;
    const matches = isUnlikely ? [] : matchColumn(table, name, images);
    const firstImages = matches.map((match) => match.images[0]);
    const hasExtension = matches.some((match) => match.hasExtension && match.images.length > 0);
    const words = splitColumnName(name).join(' ');
    const isAnnotation = ANNOTATION_WORDS.test(words);
    const isSecondary =
      isAnnotation || SECONDARY_WORDS.test(words) || /^(column \d+|index|row|unnamed: 0|#)$/i.test(name);
    return {
      name,
      firstImages,
      hasExtension,
      isAnnotation,
      matchCount: new Set(firstImages.filter(Boolean)).size,
      ambiguousCount: matches.filter((match) => match.isAmbiguous).length,
      score: 4 * +hasExtension + 2 * +hasImageName - +isSecondary,
    };
  });
}
