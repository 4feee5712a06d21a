import { Group, Stack, Text } from '@mantine/core';
import { argMax } from '../../../math/arrays.ts';
import { getColumn } from '../../../math/matrix.ts';
import type { Explanation } from '../../../pipeline/explore/explain.ts';
import type { Prediction } from '../../../workspace/explore/explanations.ts';
import { Section } from '../../detail/Section.tsx';
import { formatScore } from '../../format.ts';
import classes from '../explore.module.css';
import { Pending } from '../Pending.tsx';
import { findTextMatch, MatchExcerpt } from '../search/MatchExcerpt.tsx';
import { NearestExamples } from './NearestExamples.tsx';
import { getPredictionKey, type ExplanationState } from './use-explanation.ts';
import { WordEffects } from './WordEffects.tsx';

const MAX_OFFERED_TERMS = 5;

function describeTextEffect({ run, output, name }: Prediction, { scores, withoutText }: Explanation) {
  if (!withoutText) return undefined;
  const [scoreWith, scoreWithout] = [scores, withoutText].map((row) => formatScore(row[output], run.result.scale));
  const bestWithout = argMax(withoutText);
  const isClassChanged = run.result.job === 'categories' && argMax(scores) !== bestWithout;
  const change = isClassChanged ? `, and the answer would be ${run.model.outputs[bestWithout]}` : '';
  return `With the description, ${name} scores ${scoreWith}. Without it, ${scoreWithout}${change}.`;
}

export function ExplanationSection({ why }: { why: ExplanationState }) {
  const { conditions, text, tokeniser } = why.search;
  return (
    <>
      {findTextMatch(text, conditions, tokeniser) && (
        <Section title="Found in the description">
          <Text size="sm">
            <MatchExcerpt {...why.search} contextLength={60} />
          </Text>
        </Section>
      )}
      <Reasons why={why} />
    </>
  );
}

/** The reasons for one class or term, and a choice of the others. */
function Reasons({ why }: { why: ExplanationState }) {
  const { terms, prediction, selectPrediction, explanation, usesText } = why;
  if (!prediction || prediction.run.model.predictionsFile) return null;
  const { records, applied, model, result } = prediction.run;
  const { value } = explanation;

  const offeredTerms = terms.filter(
    (term, rank) =>
      term === prediction || (rank < MAX_OFFERED_TERMS && !why.classes.some(({ name }) => name === term.name)),
  );
  const wasTrainedOn = records[prediction.row].split === 'train';
  return (
    <>
      <Section title={`Why ${prediction.name}?`}>
        <Stack gap="xs">
          <Group gap={5} role="group" aria-label="Explain">
            {[...why.classes, ...offeredTerms].map((offered) => (
              <button
                key={getPredictionKey(offered)}
                className={classes.chip}
                aria-pressed={offered === prediction}
                onClick={() => selectPrediction(offered)}
              >
                {offered.name}
              </button>
            ))}
          </Group>
          {wasTrainedOn && applied && (
            <Text size="xs" c="dimmed">
              The model was trained on this image.
            </Text>
          )}
          {wasTrainedOn && !applied && result.job === 'categories' && (
            <Text size="xs" c="dimmed">
              These reasons are the final model’s, which was told this image’s label.
              {result.crossValidated && ' The scores above are from a model that was not, so they can differ.'}
            </Text>
          )}
          {!usesText && why.hasHeatmap && (
            <Text size="xs" c="dimmed">
              This model looks only at the picture. “What counted” shows where.
            </Text>
          )}
          {usesText && !value && <Pending request={explanation} activity="Taking out each word in turn" />}
          {usesText && value && (
            <>
              <Text size="sm">
                {value.words.length === 0
                  ? 'This image has no words that the model knows, so the picture alone decided.'
                  : describeTextEffect(prediction, value)}
              </Text>
              <WordEffects words={value.words} effects={getColumn(value.wordEffects, prediction.output)} />
            </>
          )}
        </Stack>
      </Section>
      {!applied && model.trainingImageHashes?.length !== 0 && <NearestExamples prediction={prediction} />}
    </>
  );
}
