import { Button, Group } from '@mantine/core';
import { IconUpload } from '@tabler/icons-react';
import { useState } from 'react';
import type { Run } from '../../pipeline/run.ts';
import {
  exportVocabulary,
  listSiftVocabularies,
  type SiftVocabulary,
  withVocabularyFile,
} from '../../workspace/reports/exchange.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { Fatal } from '../components/Fatal.tsx';
import { FilePicker } from '../components/FilePicker.tsx';
import { Panel } from '../components/Panel.tsx';
import { formatCount } from '../format.ts';
import { dispatch, useIsBusy, workspace } from '../store.ts';
import { SaveButton } from './SaveButton.tsx';

const TITLES = { 'dense-sift': 'Dense SIFT vocabulary', 'keypoint-sift': 'Keypoint SIFT vocabulary' };

export function VocabularyPanels({ run }: { run: Run }) {
  const panels = listSiftVocabularies(run).map((vocabulary) => (
    <VocabularyPanel key={vocabulary.featureIndex} {...{ run, vocabulary }} />
  ));
  if (panels.length > 0) return panels;
  return (
    <Panel
      title="Vocabulary"
      help="This recipe counts no SIFT words. One that does can save its vocabulary for OpenCV, and use one of OpenCV’s."
    >
      {null}
    </Panel>
  );
}

function VocabularyPanel({ run, vocabulary }: { run: Run; vocabulary: SiftVocabulary }) {
  const { kind, featureIndex, words, isImported } = vocabulary;
  const [error, setError] = useState<string>();
  const isLocked = useIsBusy() || run.applied;
  function runWithVocabulary(file?: File) {
    setError(undefined);
    withVocabularyFile(run.model.recipe, featureIndex, file).then(
      (recipe) => dispatch(workspace.runRecipe(recipe)),
      (cause) => setError(getErrorMessage(cause)),
    );
  }

  return (
    <Panel
      title={TITLES[kind]}
      help={`${formatCount(words.rows, 'word')}, ${isImported ? 'imported' : 'found by k-means'}. The file is OpenCV FileStorage YAML; opening one trains again with its words.`}
    >
      {error && (
        <Fatal title="The vocabulary was not opened" onClose={() => setError(undefined)}>
          {error}
        </Fatal>
      )}
      <Group gap="xs">
        <SaveButton variant="light" createFile={() => exportVocabulary(vocabulary)}>
          Save vocabulary
        </SaveButton>
        <FilePicker
          size="xs"
          variant="default"
          label="Open a vocabulary"
          accept=".yml,.yaml"
          disabled={isLocked}
          leftSection={<IconUpload size={15} aria-hidden />}
          onFiles={([file]) => runWithVocabulary(file)}
        />
        {isImported && (
          <Button size="xs" variant="subtle" disabled={isLocked} onClick={() => runWithVocabulary()}>
            Go back to k-means
          </Button>
        )}
      </Group>
    </Panel>
  );
}
