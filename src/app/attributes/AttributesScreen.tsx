import { Box, Button, Group, Switch } from '@mantine/core';
import { IconPencil, IconTags } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import { TERMS_COLUMN } from '../../dataset/annotations.ts';
import { getOutputKeys, type JobRun } from '../../pipeline/run.ts';
import { countPositives } from '../../text/weak-labels.ts';
import { describeTrainingOverlap, rankHeldOutRows, rankRecords } from '../../workspace/metrics/rankings.ts';
import { areExamplesFew, canAddModel, getOutputFractions } from '../../workspace/pretrained/usage.ts';
import { getRecipeForJob } from '../../workspace/recipes.ts';
import { TryPhoto } from '../apply/TryPhoto.tsx';
import { TuningGrid } from '../charts/TuningGrid.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Notices } from '../components/Notices.tsx';
import { Panel } from '../components/Panel.tsx';
import { Screen, SideBySide } from '../components/Screen.tsx';
import { formatCount, formatInteger } from '../format.ts';
import { ReviewTools } from '../components/ReviewTools.tsx';
import { ModelUsage, RerunOffer } from '../pretrained/ModelUsage.tsx';
import { UnselectedRun } from '../runs/UnselectedRun.tsx';
import { AwaitingRun } from '../shell/AwaitingRun.tsx';
import { getScreenLink, setParams, useRoute } from '../state/route.ts';
import { useProject, useSelectedRun } from '../store.ts';
import { TermCurve } from './TermCurve.tsx';
import { TermGallery } from './TermGallery.tsx';
import { TermsForm } from './TermsForm.tsx';
import { TermTabs } from './TermTabs.tsx';
import { WeakLabelPanel } from './WeakLabelPanel.tsx';

export function AttributesScreen() {
  const run = useSelectedRun('attributes');
  if (run) return <Attributes run={run} />;
  return (
    <AwaitingRun title="Attributes">
      <UnselectedRun job="attributes">
        <NoAttributes />
      </UnselectedRun>
    </AwaitingRun>
  );
}

function NoAttributes() {
  const [dataset, recipe] = useProject((project) => [project.dataset, getRecipeForJob(project, 'attributes')] as const);
  if (!dataset.records.some(({ text }) => text)) {
    const dataLink = (
      <Button component="a" href={getScreenLink('data')}>
        Go to Data
      </Button>
    );
    return (
      <EmptyState title="These images have no descriptions" icon={IconTags} actions={dataLink}>
        Attributes are learned from words. Add a table with a text column, or a name.txt beside each name.jpg.
      </EmptyState>
    );
  }
  const form = (
    <Box w={480}>
      <TermsForm key={recipe.id} recipe={recipe} initialTerms={recipe.labels.terms} />
    </Box>
  );
  return (
    <EmptyState title="No attributes have been learned yet" icon={IconTags} actions={form}>
      An attribute is a word that can be seen, such as “red” or “quilted”. It is learned from the images whose
      description holds it, and then found in the rest.
    </EmptyState>
  );
}

function Attributes({ run }: { run: JobRun<'attributes'> }) {
  const { records, model, result, applied } = run;
  const { recipe, outputs, targets } = model;
  const output = useRoute(({ params }) => Math.max(0, outputs.indexOf(params.get('term') ?? '')));
  const requestedTerms = recipe.job === 'attributes' ? recipe.labels.terms : [];
  const learnedTerms = targets.find(({ column }) => column === TERMS_COLUMN)?.values ?? [];
  const hasDiscoveredTerms = requestedTerms.length === 0 && learnedTerms.length > 0 && !applied;
  const hasRareTerm = useMemo(() => countPositives(result.weakLabels).some(areExamplesFew), [result]);
  const [isEditing, setIsEditing] = useState(hasDiscoveredTerms);

  const actions = (
    <>
      {!applied && (
        <Button
          size="xs"
          variant="default"
          aria-expanded={isEditing}
          leftSection={<IconPencil size={15} aria-hidden />}
          onClick={() => setIsEditing(!isEditing)}
        >
          Choose terms
        </Button>
      )}
      <TryPhoto />
      <ReviewTools run={run} />
    </>
  );
  const unrankedCount = records.length - result.ranked.length;
  const summary = [
    `${formatCount(result.ranked.length, 'image')} ranked for each term.`,
    unrankedCount > 0 && `The other ${formatInteger(unrankedCount)} are left out, as their text names a term.`,
    hasDiscoveredTerms && 'These terms were discovered: keep them, or choose your own.',
    describeTrainingOverlap(run),
  ]
    .filter(Boolean)
    .join(' ');
  return (
    <Screen title="Attributes" summary={summary} actions={actions}>
      <Notices notices={run.notices} />
      {canAddModel(run) && hasRareTerm && (
        <RerunOffer modelId="siglip-base" reason="A pretrained model learns a term from fewer mentions." />
      )}
      <ModelUsage run={run} subject={outputs[output]} fractions={getOutputFractions(model, output)} />
      {isEditing && !applied && (
        <Panel>
          <TermsForm
            key={run.id}
            recipe={recipe}
            initialTerms={requestedTerms.length > 0 ? requestedTerms : learnedTerms}
            discovered={result.discovered}
            onLearn={() => setIsEditing(false)}
          />
        </Panel>
      )}
      <TermTabs label="Terms" names={outputs} current={outputs[output]} onChange={(term) => setParams({ term })}>
        <TermRanking {...{ run, output }} />
      </TermTabs>
    </Screen>
  );
}

function TermRanking({ run, output }: { run: JobRun<'attributes'>; output: number }) {
  const term = run.model.outputs[output];
  const [excludesMentions, setExcludesMentions] = useState(false);
  const [highlightedPosition, setHighlightedPosition] = useState<number>();
  const [isInCurveOrder, setIsInCurveOrder] = useState(false);
  const { scores: modelScores, heldOutScores } = run.result;
  const scores = (isInCurveOrder && heldOutScores) || modelScores;
  const order = useMemo(() => {
    const rows = rankRecords(run, output, { excludesMentions });
    return scores === heldOutScores ? rankHeldOutRows(run, output, rows) : rows;
  }, [run, output, excludesMentions, scores, heldOutScores]);

  const side = (
    <>
      <TermCurve {...{ run, output, order }} onHighlight={setHighlightedPosition} />
      {run.result.tunings
        .filter((tuning) => (tuning.output ?? output) === output)
        .map((tuning, index) => (
          <TuningGrid key={index} tuning={tuning} subject={term} />
        ))}
      <WeakLabelPanel key={`${run.id} ${term}`} {...{ run, output }} />
    </>
  );
  const filter = run.result.ranked.length === run.records.length && (
    <Switch
      size="xs"
      label={`Hide those whose ${getOutputKeys(run.model)[output].column === TERMS_COLUMN ? 'text' : 'row'} says so`}
      checked={excludesMentions}
      onChange={() => setExcludesMentions(!excludesMentions)}
    />
  );
  const actions = (
    <Group gap="sm">
      {heldOutScores && (
        <Switch
          size="xs"
          label="In the curve’s order"
          checked={isInCurveOrder}
          onChange={() => setIsInCurveOrder(!isInCurveOrder)}
        />
      )}
      {filter}
    </Group>
  );
  const title = `Ranked for ${term}`;
  return (
    <SideBySide narrow side={side}>
      <Panel fill title={title} actions={actions}>
        <TermGallery
          // The cursor returns to the top, where the curve starts.
          key={`${isInCurveOrder}`}
          {...{ run, output, order, scores, highlightedPosition }}
          label={title}
          empty={
            <EmptyState title="Nothing is left to rank">
              Every description names a term. Apply the model to another folder to see it at work.
            </EmptyState>
          }
        />
      </Panel>
    </SideBySide>
  );
}
