import { Button, Text } from '@mantine/core';
import { IconDownload, IconSparkles } from '@tabler/icons-react';
import { useState } from 'react';
import type { TaskOptions } from '../../pipeline/run.ts';
import type { SampleFiles } from '../../sample/sample-files.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { startRun } from '../actions.ts';
import { navigate } from '../state/route.ts';
import { saveFile } from '../save-file.ts';
import { LINK_REQUEST } from '../state/address.ts';
import { dispatch, useIsImporting, workspace } from '../store.ts';
import classes from './start.module.css';

let pendingSample: Promise<SampleFiles> | undefined;
let reportProgress: TaskOptions['onProgress'];

function generateSampleOnce(): Promise<SampleFiles> {
  return (pendingSample ??= workspace.generateSample({ onProgress: (progress) => reportProgress?.(progress) }));
}

/** Hovering over the button starts the generation. If that fails, a click retries and reports the error. */
function prefetchSample(): void {
  generateSampleOnce().catch(() => (pendingSample = undefined));
}

async function runSample(): Promise<void> {
  await workspace.openSample(LINK_REQUEST, ({ onProgress }) => {
    reportProgress = onProgress;
    return generateSampleOnce().finally(() => (pendingSample = undefined));
  });
  navigate('categories');
  // It would take a third of the time before the first results. Its screen has a button for it.
  startRun(undefined, 'fill');
}

export function SampleOffer() {
  const [{ isSaving, error }, setSaveState] = useState<{ isSaving?: boolean; error?: string }>({});
  const isImporting = useIsImporting();
  async function saveSample() {
    setSaveState({ isSaving: true });
    try {
      const { name, blob } = await workspace.exportSample();
      saveFile(name, blob);
      setSaveState({});
    } catch (cause) {
      setSaveState({ error: getErrorMessage(cause) });
    }
  }
  return (
    <div className={classes.sample}>
      <Text size="sm" c="dimmed" flex="1 1 240px">
        <strong>No pictures to hand?</strong> The app can draw a shop full of bags, with descriptions as untidy as real
        ones.
        {error && (
          <Text span inherit role="alert" display="block" c="var(--wrong)">
            The sample could not be saved. {error}
          </Text>
        )}
      </Text>
      <Button
        variant="subtle"
        loading={isSaving}
        leftSection={<IconDownload size={16} aria-hidden />}
        onClick={() => void saveSample()}
      >
        Save it as a ZIP
      </Button>
      <Button
        variant="light"
        disabled={isImporting}
        leftSection={<IconSparkles size={16} aria-hidden />}
        onPointerEnter={prefetchSample}
        onFocus={prefetchSample}
        onClick={() => dispatch(runSample())}
      >
        Try the sample
      </Button>
    </div>
  );
}
