import { Group } from '@mantine/core';
import type { ExchangeKind } from '../../formats/exchange-files.ts';
import type { Run, ScoredRun, TaskOptions } from '../../pipeline/run.ts';
import { hasLibsvmModels } from '../../workspace/reports/exchange.ts';
import { Panel } from '../components/Panel.tsx';
import { workspace } from '../store.ts';
import { SaveButton } from './SaveButton.tsx';

export function ExchangePanel({ run }: { run: Run }) {
  const hasFeatures = run.model.predictionsFile === undefined;
  const hasModels = hasFeatures && hasLibsvmModels(run);
  const createExporter = (kind: ExchangeKind, name: string) => async (options: TaskOptions) => ({
    name,
    blob: await workspace.exportFeatures(run, kind, options),
  });
  return (
    <>
      {run.result.job !== 'fill' && (
        <Panel title="Tables" help="Every score, as CSV. The figures on screen can be recomputed from these alone.">
          <Group gap="xs">
            <SaveButton variant="light" createFile={(options) => workspace.exportResultsTable(run, options)}>
              Save the results table
            </SaveButton>
            {'scores' in run.result && (
              <SaveButton
                variant="light"
                createFile={(options) => workspace.exportRelevanceTable(run as ScoredRun, options)}
              >
                Save the relevance table
              </SaveButton>
            )}
          </Group>
        </Panel>
      )}
      {hasFeatures && (
        <Panel title="Features" help="Every image’s vector as the learner sees it, with an index of the images.">
          <Group gap="xs">
            <SaveButton variant="light" createFile={createExporter('libsvm', 'features-libsvm.zip')}>
              Save as LIBSVM text
            </SaveButton>
            <SaveButton variant="light" createFile={createExporter('npy', 'features-npy.zip')}>
              Save as .npy
            </SaveButton>
          </Group>
        </Panel>
      )}
      {hasFeatures && run.model.targets.length > 0 && (
        <Panel
          title="LIBSVM models"
          help={
            hasModels
              ? 'A model for each class or term, with the features. svm-predict -b 1 gives the probabilities that you see here.'
              : 'To save these, choose the kernel SVM with the RBF or linear kernel in the settings, and run it.'
          }
        >
          <Group>
            <SaveButton
              variant="light"
              disabled={!hasModels}
              createFile={createExporter('models', 'libsvm-models.zip')}
            >
              Save models
            </SaveButton>
          </Group>
        </Panel>
      )}
    </>
  );
}
