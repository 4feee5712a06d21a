import { Group, Switch, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { ScoredRun } from '../../pipeline/run.ts';
import { getDefaultImageDirectory, type RankedPage } from '../../workspace/reports/reports.ts';
import { findNumberError } from '../../workspace/settings/numbers.ts';
import { Panel } from '../components/Panel.tsx';
import { formatCount, formatInteger, getRecordName } from '../format.ts';
import { NumberField } from '../settings/NumberField.tsx';
import { workspace } from '../store.ts';
import { renderHtmlPage } from './html-page.tsx';
import { ImageGrid, RankCaption } from './ImageGrid.tsx';
import { SaveButton } from './SaveButton.tsx';

const IMAGE_COUNT_SCHEMA = { type: 'integer', minimum: 1, maximum: 1000 };

function renderPage({ run, ranking, rows, pageUrls, getImageUrl }: RankedPage): string {
  const title = `Top ${formatInteger(rows.length)} for ${ranking.name}`;
  const renderCaption = (row: number, position: number) => (
    <>
      <RankCaption {...{ run, ranking, position }} />
      {getRecordName(run.records[row])}
    </>
  );
  return renderHtmlPage(
    title,
    <main>
      <h1>{title}</h1>
      <p className="soft">
        Of {formatCount(ranking.order.length, 'image')}, by {run.result.scale === 'margin' ? 'margin' : 'probability'}.
      </p>
      <nav>
        {run.model.outputs.map((name, output) => (
          <a key={name} href={pageUrls[output]} aria-current={output === ranking.output ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <ImageGrid {...{ run, rows, getImageUrl, renderCaption }} />
    </main>,
  );
}

export function RankedPanel({ run }: { run: ScoredRun }) {
  const [imageCount, setImageCount] = useState<unknown>(200);
  const [directory, setDirectory] = useState(getDefaultImageDirectory(run));
  const [isPacked, setIsPacked] = useState(true);
  const error = findNumberError(IMAGE_COUNT_SCHEMA, imageCount);
  const request = { imageCount: Number(imageCount), imageDirectory: isPacked ? undefined : directory, renderPage };
  return (
    <Panel
      title="Ranked web pages"
      help={`A page for each ${run.result.job === 'categories' ? 'class' : 'term'}, in one ZIP. ${isPacked ? 'The images come with them.' : 'Unpack it beside the image folder.'}`}
    >
      <Group gap="xs" grow>
        <NumberField
          size="xs"
          label="Images a page"
          schema={IMAGE_COUNT_SCHEMA}
          value={imageCount}
          onChange={setImageCount}
        />
        <TextInput
          size="xs"
          label="Image folder"
          disabled={isPacked}
          value={directory}
          onChange={({ currentTarget }) => setDirectory(currentTarget.value)}
        />
      </Group>
      {error && (
        <Text role="alert" size="xs" c="var(--wrong)">
          Images a page: {error}
        </Text>
      )}
      <Group justify="space-between" gap="xs">
        <Switch size="xs" label="Pack the images in" checked={isPacked} onChange={() => setIsPacked(!isPacked)} />
        <SaveButton
          variant="light"
          disabled={error !== undefined}
          createFile={(options) => workspace.exportRankedPages(run, request, options)}
        >
          Save pages
        </SaveButton>
      </Group>
    </Panel>
  );
}
