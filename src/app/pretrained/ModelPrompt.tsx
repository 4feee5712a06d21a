import { Button, CloseButton, Group, Progress, Stack, Text } from '@mantine/core';
import { IconAlertTriangle, IconSparkles } from '@tabler/icons-react';
import { delay, memoize, sum } from 'es-toolkit';
import prettyBytes from 'pretty-bytes';
import type { ReactNode } from 'react';
import { getDownloadBytes, PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { formatModelTitles, type ModelStatus } from '../../workspace/pretrained/library.ts';
import { FilePicker } from '../components/FilePicker.tsx';
import layout from '../components/layout.module.css';
import { formatCount } from '../format.ts';
import { dispatch, workspace } from '../store.ts';
import { useModelLibrary, useModelValues } from './use-models.ts';

interface Props {
  /** None of them is ready. */
  modelIds: readonly PretrainedModelId[];
  /** For the expected time. Without it, the time is that of 100 images. */
  imageCount?: number;
  /** Nothing runs without the models, so a failure is fatal. */
  isRequired?: boolean;
  /** Called when an action of this prompt has ended without an error. */
  onSettled?: () => void;
  actions?: ReactNode;
  /** Why the models are needed or offered. */
  children: ReactNode;
}

const DEFAULT_IMAGE_COUNT = 100;
const ESTIMATE_DELAY_MS = 1000;

const findHost = memoize(async (id: PretrainedModelId) => (await workspace.findModelDownload(id)).host);

/** The estimate starts a worker and keeps a core busy, so the screen around the prompt is drawn first. */
const estimateImagesPerSecond = memoize(async (id: PretrainedModelId) => {
  await delay(ESTIMATE_DELAY_MS);
  return (await workspace.estimateImagesPerSecond?.(id)) ?? NaN;
});

function formatEstimate(seconds: number): string {
  if (seconds < 55) return `${5 * Math.ceil(seconds / 5)} seconds`;
  return seconds < 5400
    ? formatCount(Math.round(seconds / 60), 'minute')
    : formatCount(Math.round(seconds / 3600), 'hour');
}

/** The size, the source and the expected time, which the user sees before consenting. */
function DownloadFacts({ modelIds, imageCount = DEFAULT_IMAGE_COUNT }: Pick<Props, 'modelIds' | 'imageCount'>) {
  const hosts = useModelValues(modelIds, findHost);
  const rates = useModelValues(modelIds, estimateImagesPerSecond);
  const sources = modelIds.map((id, index) => {
    const { title, repository } = PRETRAINED_MODELS[id];
    const source = hosts && ` from ${hosts[index] ? `${hosts[index]}/${repository}` : 'this site'}`;
    return `${title}: ${prettyBytes(getDownloadBytes(id))}${source ?? ''}, once. `;
  });
  const seconds = rates && sum(rates.map((imagesPerSecond) => imageCount / imagesPerSecond));
  return (
    <Text size="xs" c="dimmed">
      {sources}
      Your files stay in this browser.{' '}
      {/* It takes its space before the estimate arrives, so that the screen below does not move. */}
      <span style={{ visibility: seconds ? undefined : 'hidden' }}>
        The model takes about {formatEstimate(seconds || 600)} for {formatCount(imageCount, 'image')} on this computer.
      </span>
    </Text>
  );
}

/** The bar does not animate, because the workers need the cores. */
function ModelProgress({ id, status }: { id: PretrainedModelId; status: Extract<ModelStatus, { state: 'loading' }> }) {
  const { title } = PRETRAINED_MODELS[id];
  const { stage, done, total } = status.progress;
  return (
    <Group gap="sm">
      <Text size="xs" fw={600} role="status">
        {title}: {stage}
      </Text>
      <Progress
        value={total > 0 ? (100 * done) / total : 0}
        flex="1 1 80px"
        transitionDuration={0}
        aria-label={title}
      />
      <Text size="xs" c="dimmed" style={{ fontVariantNumeric: 'tabular-nums' }}>
        {total > 0 && `${prettyBytes(done)} of ${prettyBytes(total)}`}
      </Text>
      <Button
        variant="default"
        size="compact-xs"
        aria-label={`Cancel ${title}`}
        onClick={() => workspace.cancelModel(id)}
      >
        Cancel
      </Button>
    </Group>
  );
}

function ModelError({ id, error, isFatal }: { id: PretrainedModelId; error: string; isFatal?: boolean }) {
  return (
    <Group role="alert" data-fatal={isFatal || undefined} gap={6} wrap="nowrap" align="flex-start">
      <IconAlertTriangle size={16} color="var(--wrong)" style={{ flex: 'none', marginTop: 2 }} aria-hidden />
      <Text size="sm" flex={1}>
        <strong>{PRETRAINED_MODELS[id].title} was not stored.</strong> {error} Try the download again, or get the
        publisher’s files in another way and choose their folder.
      </Text>
      <CloseButton size="sm" aria-label="Dismiss" onClick={() => workspace.cancelModel(id)} />
    </Group>
  );
}

/** Asks for models, and shows their progress and errors. */
export function ModelPrompt({ modelIds, imageCount, isRequired, onSettled, actions, children }: Props) {
  const statuses = useModelLibrary((state) => state.statuses);
  const filterIds = (state: ModelStatus['state']) => modelIds.filter((id) => statuses[id].state === state);
  const [missingIds, suspendedIds] = [filterIds('missing'), filterIds('suspended')];
  const start = (action: Promise<unknown>) => dispatch(action.then(onSettled));
  function resumeModels() {
    suspendedIds.forEach(workspace.pretrained.resumeModel);
    onSettled?.();
  }
  return (
    <section aria-label={`Pretrained model: ${formatModelTitles(modelIds)}`} className={layout.callout}>
      <IconSparkles size={16} aria-hidden />
      <Stack gap={6} flex={1} miw={0}>
        <Group gap={8}>
          <div style={{ flex: '1 1 400px' }}>
            <Text size="sm">{children}</Text>
            {missingIds.length > 0 && <DownloadFacts modelIds={missingIds} imageCount={imageCount} />}
            {suspendedIds.length > 0 && (
              <Text size="sm" role="alert">
                A tab crashed while it used {formatModelTitles(suspendedIds)}, perhaps for lack of memory, so it has not
                been loaded again. Close other tabs first.
              </Text>
            )}
          </div>
          {suspendedIds.length > 0 && (
            <Button size="xs" onClick={resumeModels}>
              Load it again
            </Button>
          )}
          {missingIds.length > 0 && (
            <Button size="xs" onClick={() => start(Promise.all(missingIds.map((id) => workspace.downloadModel(id))))}>
              Download pretrained model
            </Button>
          )}
          {suspendedIds.length < modelIds.length && (
            <FilePicker
              directory
              label="Choose pretrained model folder"
              size="xs"
              variant="default"
              onFiles={(files) => start(workspace.importModels(files, modelIds))}
            />
          )}
          {actions}
        </Group>
        {modelIds.map((id) => {
          const status = statuses[id];
          if (status.state === 'loading') return <ModelProgress key={id} id={id} status={status} />;
          const error = status.state === 'missing' && status.error;
          return error && <ModelError key={id} id={id} error={error} isFatal={isRequired} />;
        })}
      </Stack>
    </section>
  );
}
