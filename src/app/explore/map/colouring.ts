// How the map's records are marked. Past seven classes the shape changes too, as no more colours can be told apart.
import { interpolateViridis } from 'd3-scale-chromatic';
import { findRecordIndex } from '../../../dataset/record.ts';
import type { ScoreScale } from '../../../learn/learner.ts';
import { range } from '../../../math/arrays.ts';
import { getAlignedScores, type Scope } from '../../../workspace/explore/scope.ts';
import { formatScore } from '../../format.ts';

export interface Marker {
  readonly name: string;
  readonly colour: string;
  readonly shape: 'circle' | 'square' | 'triangle';
}

export interface Colouring {
  readonly markers: readonly Marker[];
  /** By record index. */
  readonly markerIndices: Uint8Array;
}

/** Okabe and Ito's colour-blind-safe set, less its black. */
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#f0e442'];
const SHAPES = ['circle', 'square', 'triangle'] as const;
const GREY = { colour: '#8d918c', shape: 'circle' } as const;
/** Where the bands of a score begin, as fractions of the ranking: narrower towards the top, where the interest is. */
const BANDS = [0, 0.5, 0.75, 0.9, 0.97];

function colourByName(
  recordCount: number,
  getName: (recordIndex: number) => string | undefined,
  fallbackName: string,
): Colouring {
  const groups = Map.groupBy(range(recordCount), getName);
  const named = [...groups].flatMap(([name, members]) => (name === undefined ? [] : { name, members }));
  const largest = named
    .sort((a, b) => b.members.length - a.members.length)
    .slice(0, COLOURS.length * SHAPES.length)
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const markerIndices = new Uint8Array(recordCount).fill(largest.length);
  const markers = largest.map(({ name, members }, index) => {
    for (const recordIndex of members) markerIndices[recordIndex] = index;
    return { name, colour: COLOURS[index % COLOURS.length], shape: SHAPES[Math.floor(index / COLOURS.length)] };
  });
  return {
    markerIndices,
    markers: [...markers, { name: largest.length < named.length ? 'the rest' : fallbackName, ...GREY }],
  };
}

function colourByScore(scores: Float32Array, scale: ScoreScale): Colouring {
  const sorted = scores.filter((score) => !Number.isNaN(score)).sort();
  const starts = BANDS.map((fraction) => sorted[Math.floor(fraction * sorted.length)]);
  const markers = starts.map((start, band) => ({
    name: `${formatScore(start, scale)} to ${formatScore(starts[band + 1] ?? sorted.at(-1), scale)}`,
    colour: interpolateViridis(0.12 + (0.88 * band) / (BANDS.length - 1)),
    shape: SHAPES[0],
  }));
  const getBand = (score: number) =>
    Number.isNaN(score) ? BANDS.length : starts.findLastIndex((start) => score >= start);
  return { markers: [...markers, { name: 'no score', ...GREY }], markerIndices: Uint8Array.from(scores, getBand) };
}

interface ColouringOption {
  readonly value: string;
  readonly label: string;
  readonly createColouring: () => Colouring;
}

export function listColourings({ dataset, categories, attributes, getLabel, getPrediction }: Scope): ColouringOption[] {
  const isTrainedOn = (recordIndex: number) =>
    categories?.applied &&
    categories.records[findRecordIndex(categories.records, dataset.records[recordIndex].id)].split === 'train';
  const createOption = (label: string, getName: Scope['getLabel'], fallbackName: string) => ({
    value: label,
    label,
    createColouring: () => colourByName(dataset.records.length, getName, fallbackName),
  });
  /** A record that an applied model was trained on is not a test of it. */
  function getCorrectness(recordIndex: number) {
    const [label, prediction] = [getLabel(recordIndex), getPrediction(recordIndex)];
    if (label === undefined || prediction === undefined || isTrainedOn(recordIndex)) return undefined;
    return label === prediction ? 'right' : 'wrong';
  }
  const scoreOptions = [attributes, categories].flatMap(
    (run) =>
      run?.model.outputs.map((name, output) => ({
        value: `${run.result.job}:${name}`,
        label: `score for ${name}`,
        createColouring: () => colourByScore(getAlignedScores(dataset, run, output), run.result.scale),
      })) ?? [],
  );
  const options = [
    createOption('label', getLabel, 'no label'),
    ...(categories
      ? [
          createOption('prediction', getPrediction, 'no prediction'),
          createOption('mistakes', getCorrectness, 'not tested'),
        ]
      : []),
    ...scoreOptions,
  ];
  const hasLabels = dataset.records.some((_, recordIndex) => getLabel(recordIndex));
  return options.length > 1 && !hasLabels ? options.slice(1) : options;
}
