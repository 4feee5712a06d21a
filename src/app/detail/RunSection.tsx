import { Group, SimpleGrid, Text, UnstyledButton } from '@mantine/core';
import { IconCheck, IconX } from '@tabler/icons-react';
import { getColumnAnnotations, getRelevance } from '../../dataset/annotations.ts';
import { getOutputKeys, type Run } from '../../pipeline/run.ts';
import { IconButton } from '../components/IconButton.tsx';
import { formatDecimal, getRecordName } from '../format.ts';
import { Thumbnail } from '../images/Thumbnail.tsx';
import { openDetail } from '../state/dialogs.ts';
import { useRelevanceSources, workspace } from '../store.ts';
import classes from './detail.module.css';
import { FillSection } from './FillSection.tsx';
import { ScoreBars } from './ScoreBars.tsx';
import { Section } from './Section.tsx';

/** The results of `run` for one of its records. */
export function RunSection({ run, row }: { run: Run; row: number }) {
  const { dataset, result, model, records } = run;
  const { id, split } = records[row];
  const { annotations } = useRelevanceSources(dataset);

  if (result.job === 'fill') return <FillSection {...{ result }} recordIndex={run.recordIndices[row]} />;
  if (result.job === 'similar') {
    const offset = row * result.count;
    const order = [...result.neighbours.subarray(offset, offset + result.count)];
    return (
      <Section title="Nearest images" note="Similarity: 1 is identical">
        <SimpleGrid cols={5} spacing={6}>
          {order.map((other, position) => (
            <UnstyledButton
              key={position}
              ta="center"
              fz="xs"
              onClick={() => openDetail({ dataset, records, order }, position)}
            >
              <div className={classes.thumbnail}>
                <Thumbnail files={dataset.files} path={records[other].images[0]} alt={getRecordName(records[other])} />
              </div>
              {formatDecimal(result.similarities[offset + position])}
            </UnstyledButton>
          ))}
        </SimpleGrid>
      </Section>
    );
  }

  if (result.job === 'categories') {
    return (
      <Section title="Category" note={split === 'train' ? 'A training image' : 'Not trained on'}>
        {result.variants[0].predicted[row] < 0 ? (
          <Text size="sm" c="dimmed">
            The model learned from this image, so it has no fair score.
          </Text>
        ) : (
          <ScoreBars names={model.outputs} {...{ result, row }} />
        )}
      </Section>
    );
  }

  function renderRelevanceButtons(output: number) {
    const key = getOutputKeys(model)[output];
    const annotation = getRelevance(getColumnAnnotations(annotations, key.column), key.value, id);
    return (
      <Group gap={2} wrap="nowrap">
        {[true, false].map((isRelevant) => {
          const isPressed = annotation === isRelevant;
          const change = { ...key, recordIds: [id], isRelevant: isPressed ? undefined : isRelevant };
          return (
            <IconButton
              key={`${isRelevant}`}
              size={24}
              label={`${isRelevant ? 'Is' : 'Is not'} ${model.outputs[output]}`}
              icon={isRelevant ? IconCheck : IconX}
              aria-pressed={isPressed}
              {...(isPressed && { variant: 'filled', color: isRelevant ? 'pine' : '#b23c0b' })}
              onClick={() => workspace.setRelevance(dataset, change)}
            />
          );
        })}
      </Group>
    );
  }
  return (
    <Section title="Attributes">
      <ScoreBars names={model.outputs} {...{ result, row }} renderActions={renderRelevanceButtons} />
    </Section>
  );
}
