import { Button, Text, Textarea, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconPrinter } from '@tabler/icons-react';
import { useEffect, useState } from 'react';
import { isJobRun, type JobRun, type ScoredRun } from '../../../pipeline/run.ts';
import { getReportText } from '../../../workspace/reports/reports.ts';
import { getSweeps } from '../../../workspace/sweeps.ts';
import { usePendingBaseline } from '../../categories/use-baseline.ts';
import { Fatal } from '../../components/Fatal.tsx';
import { Panel } from '../../components/Panel.tsx';
import { useProject, useRelevanceSources, workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';
import { SaveButton } from '../SaveButton.tsx';
import { renderReport, type ReportContent } from './report-page.tsx';

const PREVIEW_DEBOUNCE_MS = 400;

function readAsDataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error!);
    reader.readAsDataURL(blob);
  });
}

async function loadContent(run: ScoredRun): Promise<ReportContent> {
  const data = await workspace.collectReportData(run);
  const imageUrls = new Map<string, string>();
  for (const [path, preview] of data.previews) imageUrls.set(path, await readAsDataUrl(preview));
  return { ...data, imageUrls };
}

/** Unlike a new `srcdoc`, this keeps the scroll position. */
function setFrameHtml(frame: HTMLIFrameElement, html: string): void {
  frame.contentDocument!.documentElement.innerHTML = html;
}

export function ReportPanel({ run }: { run: ScoredRun }) {
  const { value: content, error } = useAsyncValue([run, useRelevanceSources(run.dataset)], () => loadContent(run));
  const sweeps = useProject((project) => project.sweeps);
  const text = useProject((project) => getReportText(project, run));
  const [debouncedText] = useDebouncedValue(text, PREVIEW_DEBOUNCE_MS);
  const [frame, setFrame] = useState<HTMLIFrameElement>();
  useEffect(() => {
    if (frame && content) setFrameHtml(frame, renderReport(content, debouncedText, getSweeps({ sweeps }, content.run)));
  }, [frame, content, debouncedText, sweeps]);

  // It has the last words typed, which the preview may not have yet.
  const renderLatest = () => renderReport(content!, text, getSweeps({ sweeps }, run));
  function printReport() {
    setFrameHtml(frame!, renderLatest());
    frame!.contentWindow!.print();
  }

  const actions = (
    <>
      <Button
        size="xs"
        variant="default"
        leftSection={<IconPrinter size={15} aria-hidden />}
        disabled={!frame || !content}
        onClick={printReport}
      >
        Print or save as PDF
      </Button>
      <SaveButton
        disabled={!content}
        createFile={() =>
          Promise.resolve({ name: 'report.html', blob: new Blob([renderLatest()], { type: 'text/html' }) })
        }
      >
        Save report
      </SaveButton>
    </>
  );
  return (
    <Panel fill title="Report" actions={actions}>
      {error && <Fatal title="The report cannot be made">{error}</Fatal>}
      {isJobRun(run, 'categories') && <BaselineStatus run={run} />}
      <iframe
        title="Report"
        srcDoc="<!doctype html><html lang='en-GB'></html>"
        onLoad={({ currentTarget }) => setFrame(currentTarget)}
        style={{
          flex: 1,
          minHeight: 320,
          border: '1px solid var(--line)',
          borderRadius: 8,
          background: content ? '#fff' : 'var(--sunken)',
          colorScheme: 'light',
        }}
      />
    </Panel>
  );
}

function BaselineStatus({ run }: { run: JobRun<'categories'> }) {
  const baseline = usePendingBaseline(run);
  if (!baseline) return null;
  return (
    <Text size="xs" c="dimmed" role="status">
      {baseline.error ?? 'The textbook’s figure is being worked out, and will join the report.'}
    </Text>
  );
}

export function ReportTextPanel({ run }: { run: ScoredRun }) {
  const { author, observations } = useProject((project) => getReportText(project, run));
  return (
    <Panel title="Your part of the report">
      <TextInput
        size="xs"
        label="Author"
        value={author}
        onChange={({ currentTarget: { value } }) => workspace.editReportText(run, { author: value })}
      />
      <Textarea
        size="xs"
        label="Observations"
        placeholder="What worked, what failed, and why?"
        rows={6}
        resize="vertical"
        value={observations}
        onChange={({ currentTarget: { value } }) => workspace.editReportText(run, { observations: value })}
      />
    </Panel>
  );
}
