import { Menu } from '@mantine/core';
import { IconChartLine, IconDownload, IconTable } from '@tabler/icons-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { exportCsv } from '../../workspace/exports.ts';
import { IconButton } from '../components/IconButton.tsx';
import { PagedTable } from '../components/PagedTable.tsx';
import { Panel } from '../components/Panel.tsx';
import { saveFile } from '../save-file.ts';

/** The first row names the columns. */
export type ChartTable = readonly (readonly (string | number)[])[];

interface Props {
  /** It names the saved files too. */
  title: string;
  help?: ReactNode;
  actions?: ReactNode;
  getTable: () => ChartTable;
  /** The chart as it is saved: one `<svg>`, with its own title and legend. */
  renderFile: () => ReactElement;
  children: ReactNode;
  footer?: ReactNode;
}

/** Gives a chart its table form, and saves it as SVG, PNG or CSV. */
export function ChartFrame({ title, help, actions, getTable, renderFile, children, footer }: Props) {
  const [showsTable, setShowsTable] = useState(false);

  async function saveChart(extension: 'svg' | 'png' | 'csv') {
    if (extension === 'csv') return saveCsv(title, getTable());
    const { renderPng, serialiseSvg } = await import('./chart-files.tsx');
    const chart = renderFile();
    saveFile(`${title}.${extension}`, extension === 'svg' ? serialiseSvg(chart) : await renderPng(chart));
  }

  const tools = (
    <>
      {actions}
      <IconButton
        label={showsTable ? 'Show as a chart' : 'Show as a table'}
        icon={showsTable ? IconChartLine : IconTable}
        onClick={() => setShowsTable(!showsTable)}
      />
      <Menu position="bottom-end">
        <Menu.Target>
          <IconButton label={`Save ${title}`} icon={IconDownload} />
        </Menu.Target>
        <Menu.Dropdown>
          {(['svg', 'png', 'csv'] as const).map((extension) => (
            <Menu.Item key={extension} onClick={() => void saveChart(extension)}>
              Save as {extension.toUpperCase()}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </>
  );
  return (
    <Panel title={title} help={help} actions={tools}>
      {showsTable ? <ChartTableView label={title} table={getTable()} /> : children}
      {footer}
    </Panel>
  );
}

function ChartTableView({ label, table }: { label: string; table: ChartTable }) {
  return <PagedTable label={label} columns={table[0]} rows={table.slice(1)} getCells={(row) => row} />;
}

export async function saveCsv(title: string, table: ChartTable): Promise<void> {
  saveFile(`${title}.csv`, await exportCsv(table));
}

/** A fraction as a percentage with one decimal, or an empty cell. */
export function toPercentCell(fraction: number): number | string {
  return Number.isFinite(fraction) ? Math.round(fraction * 1000) / 10 : '';
}
