import { Group, Slider, Text } from '@mantine/core';
import type { ColumnView } from '../../workspace/fill/cells.ts';
import { formatPercent } from '../format.ts';

interface Props {
  view: ColumnView;
  precision: number;
  onChange: (precision: number) => void;
  onChangeEnd: (precision: number) => void;
}

const [MIN_PERCENT, MAX_PERCENT] = [50, 99];
const [WIDTH, HEIGHT] = [180, 24];

/** The curve above the track shows how many of the column's gaps each precision fills. */
export function PrecisionSlider({ view: { result, point }, precision, onChange, onChangeEnd }: Props) {
  const toX = (fraction: number) => (WIDTH * (100 * fraction - MIN_PERCENT)) / (MAX_PERCENT - MIN_PERCENT);
  const toY = (coverage: number) => (HEIGHT - 3) * (1 - coverage) + 3;
  const curve = result.curve.map((entry) => `${toX(entry.precision)},${toY(entry.coverage)}`);
  return (
    <Group gap="sm" ml="auto" wrap="nowrap">
      <Text size="xs" c="dimmed" ta="right" lh={1.3}>
        Aim for <strong>{formatPercent(precision)}</strong> right
        <br />
        fills {formatPercent(point.coverage)} of the gaps in {result.column}
      </Text>
      <div style={{ flex: 'none' }}>
        <svg width={WIDTH} height={HEIGHT} display="block" role="img" aria-label="Gaps filled at each precision">
          <polygon points={`0,${HEIGHT} ${curve.join(' ')} ${WIDTH},${HEIGHT}`} fill="var(--accent-wash)" />
          <polyline points={curve.join(' ')} fill="none" stroke="var(--accent)" strokeWidth={1.5} />
          <circle cx={toX(precision)} cy={toY(point.coverage)} r={3} fill="var(--accent)" />
        </svg>
        <Slider
          w={WIDTH}
          size="xs"
          label={null}
          thumbSize={13}
          thumbLabel="Target precision"
          min={MIN_PERCENT}
          max={MAX_PERCENT}
          value={Math.round(100 * precision)}
          onChange={(percent) => onChange(percent / 100)}
          onChangeEnd={(percent) => onChangeEnd(percent / 100)}
        />
      </div>
    </Group>
  );
}
