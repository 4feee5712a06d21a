import { Text } from '@mantine/core';
import { createTrainingLabelLookup, type Prediction } from '../../../workspace/explore/explanations.ts';
import { Section } from '../../detail/Section.tsx';
import { formatDecimal } from '../../format.ts';
import { workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';
import { ImageStrip } from '../ImageStrip.tsx';
import { Pending } from '../Pending.tsx';
import { DETAIL_REQUEST_OPTIONS } from './use-explanation.ts';

const EXAMPLE_COUNT = 6;

export function NearestExamples({ prediction }: { prediction: Prediction }) {
  const { run, row, output, name } = prediction;
  const { dataset, records } = run;
  const request = useAsyncValue(
    ['examples', run.id, run.result.job === 'attributes' && output, row],
    (options) => workspace.findNearestExamples(prediction, EXAMPLE_COUNT, options),
    DETAIL_REQUEST_OPTIONS,
  );
  const matches = request.value;
  const getTrainingLabel = createTrainingLabelLookup(prediction);
  const renderCaption = (example: number, position: number) => (
    <>
      <Text span inherit fw={600} c={getTrainingLabel(example) === name ? 'var(--right)' : 'var(--wrong)'}>
        {getTrainingLabel(example)}
      </Text>
      <Text span inherit c="dimmed">
        {formatDecimal(matches!.similarities[position])}
      </Text>
    </>
  );
  return (
    <Section title="Nearest training images" note="By this model’s features">
      {matches ? (
        <ImageStrip {...{ dataset, records, renderCaption }} order={matches.order} />
      ) : (
        <div style={{ minHeight: 104 }}>
          <Pending request={request} activity="Comparing" />
        </div>
      )}
    </Section>
  );
}
