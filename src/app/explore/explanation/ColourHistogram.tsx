import type { ColourBin, Inspection } from '../../../pipeline/explore/inspect.ts';
import { Section } from '../../detail/Section.tsx';
import { formatPercent } from '../../format.ts';
import type { AsyncValue } from '../../use-async-value.ts';
import { Pending } from '../Pending.tsx';
import classes from './explanation.module.css';

function toCssColour({ hue, saturation, value }: ColourBin): string {
  return `hwb(${360 * hue} ${100 * (1 - saturation) * value}% ${100 * (1 - value)}%)`;
}

function describeBin({ hue, saturation, value, fraction }: ColourBin): string {
  const tint = saturation === 0 ? 'Grey' : `Hue ${Math.round(360 * hue)}°, saturation ${formatPercent(saturation)}`;
  return `${tint}, value ${formatPercent(value)}: ${formatPercent(fraction, 1)} of the pixels`;
}

export function ColourHistogram({ inspection }: { inspection: AsyncValue<Inspection> }) {
  const colours = inspection.value?.colours;
  const maxFraction = Math.max(...(colours ?? []).map(({ fraction }) => fraction));
  return (
    <Section title="Colours" note="The fullest HSV bins, on a square-root scale">
      <div className={classes.histogram}>
        {!colours && <Pending request={inspection} activity="Counting" />}
        {colours?.map((bin, index) => (
          <span
            key={index}
            role="img"
            title={describeBin(bin)}
            style={{ height: `${100 * Math.sqrt(bin.fraction / maxFraction)}%`, background: toCssColour(bin) }}
          />
        ))}
      </div>
    </Section>
  );
}
