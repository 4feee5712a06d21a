import { useComputedColorScheme } from '@mantine/core';
import { memo } from 'react';
import { sum } from '../../math/arrays.ts';
import { formatPercent } from '../format.ts';

/** One hue that gains contrast with the page as the value grows, so it reads without telling colours apart. */
// prettier-ignore
const RAMPS = {
  light: [[244, 243, 237], [120, 203, 190], [0, 66, 62]],
  dark: [[37, 43, 41], [17, 110, 100], [150, 228, 213]],
};
export const STEPS = 32;

/** rows x columns, each from 0 to 1. */
export type CellIntensities = readonly ArrayLike<number>[];

/** The square root makes small confusions, which matter most, visible against the background. */
export function computeConfusionShades(confusion: readonly Int32Array[]): CellIntensities {
  return confusion.map((counts) => {
    const total = sum(counts);
    const shades = new Float32Array(counts.length);
    for (let column = 0; column < counts.length; column++)
      if (counts[column] > 0) shades[column] = Math.sqrt(counts[column] / total);
    return shades;
  });
}

export const CONFUSION_LEGEND = {
  title: 'Share of the true class',
  ticks: [0, 0.1, 0.5, 1].map((fraction) => [Math.sqrt(fraction), formatPercent(fraction)] as const),
};

export function useShadeColour(): (shade: number) => string {
  const ramp = RAMPS[useComputedColorScheme('light', { getInitialValueInEffect: false })];
  return (shade) => {
    const position = (Math.ceil(shade * STEPS) / STEPS) * 2;
    const [from, to, fraction] = position < 1 ? [ramp[0], ramp[1], position] : [ramp[1], ramp[2], position - 1];
    return `rgb(${from.map((start, channel) => Math.round(start + (to[channel] - start) * fraction)).join(', ')})`;
  };
}

/** Cells of one colour share a path, so 200 classes make a few dozen elements and not 40,000. */
export const HeatCells = memo(function HeatCells({
  shades,
  width,
  height,
}: {
  shades: CellIntensities;
  width: number;
  height: number;
}) {
  const getColour = useShadeColour();
  const gap = width > 20 ? 2 : width > 8 ? 1 : 0;
  const box = `h${width - gap}v${height - gap}h${gap - width}z`;
  const paths = new Map<number, string>();
  shades.forEach((values, row) => {
    for (let column = 0; column < values.length; column++) {
      const step = Math.ceil(values[column] * STEPS) || 0;
      if (step === 0 && width <= 20) continue;
      paths.set(step, `${paths.get(step) ?? ''}M${column * width + gap / 2} ${row * height + gap / 2}${box}`);
    }
  });
  return (
    <>
      {width <= 20 && <rect width={width * shades[0].length} height={height * shades.length} fill={getColour(0)} />}
      {[...paths].map(([step, path]) => (
        <path key={step} d={path} fill={getColour(step / STEPS)} />
      ))}
    </>
  );
});
