import { Button, Checkbox, Menu } from '@mantine/core';
import { IconBox, IconChevronDown, IconFolders, IconTableExport } from '@tabler/icons-react';
import { useState } from 'react';
import type { ExportedFile } from '../../workspace/exports.ts';
import type { FillRun } from '../../workspace/fill/cells.ts';
import { listSheetPaths } from '../../workspace/fill/exports.ts';
import { showNotification } from '../projects/notifications.ts';
import { saveModelFile } from '../projects/project-actions.ts';
import { saveFile } from '../save-file.ts';
import { dispatch, useIsBusy, workspace } from '../store.ts';

/** Only Chromium has it. */
const { showDirectoryPicker } = window as {
  showDirectoryPicker?: (options: { mode: 'readwrite' }) => Promise<FileSystemDirectoryHandle>;
};

const download = (exporting: Promise<ExportedFile>) =>
  dispatch(exporting.then(({ name, blob }) => saveFile(name, blob)));

export function FillExports({ run, column }: { run: FillRun; column: string }) {
  const [addsSourceColumns, setAddsSourceColumns] = useState(true);
  const paths = listSheetPaths(run.dataset);
  const exportSheet = (path?: string) => download(workspace.exportSheet(run, { path, addsSourceColumns }));
  const button = { size: 'xs', disabled: useIsBusy() };
  const chevron = <IconChevronDown size={14} aria-hidden />;

  async function writeToDirectory() {
    const parent = await showDirectoryPicker!({ mode: 'readwrite' });
    const name = await workspace.writeClassDirectories(run, column, parent);
    showNotification('sorted', { title: 'The images are sorted', text: `Their copies are in ${parent.name}/${name}.` });
  }

  return (
    <>
      <Button
        {...button}
        variant="default"
        leftSection={<IconBox size={15} aria-hidden />}
        onClick={() => void saveModelFile()}
      >
        Save model
      </Button>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button
            {...button}
            variant={paths.length > 0 ? 'default' : 'filled'}
            leftSection={<IconFolders size={15} aria-hidden />}
            rightSection={chevron}
          >
            Sort into folders
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => download(workspace.exportClassDirectories(run, column))}>
            By {column}, as a ZIP
          </Menu.Item>
          {showDirectoryPicker && (
            <Menu.Item onClick={() => dispatch(writeToDirectory())}>By {column}, into a folder that I choose</Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      <Button.Group>
        <Button
          {...button}
          variant={paths.length > 0 ? 'filled' : 'default'}
          leftSection={<IconTableExport size={15} aria-hidden />}
          onClick={() => exportSheet(paths.at(-1))}
        >
          {paths.length > 0 ? 'Export my sheet' : 'Export CSV'}
        </Button>
        <Menu position="bottom-end">
          <Menu.Target>
            <Button
              {...button}
              variant={paths.length > 0 ? 'filled' : 'default'}
              px={6}
              ml={1}
              aria-label="Export options"
            >
              {chevron}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {paths.map((path) => (
              <Menu.Item key={path} onClick={() => exportSheet(path)}>
                Export {path}
              </Menu.Item>
            ))}
            <Menu.Item onClick={() => exportSheet()}>Export a new CSV file</Menu.Item>
            <Menu.Divider />
            <Menu.Item
              role="menuitemcheckbox"
              aria-checked={addsSourceColumns}
              closeMenuOnClick={false}
              leftSection={<Checkbox.Indicator size="xs" checked={addsSourceColumns} />}
              onClick={() => setAddsSourceColumns(!addsSourceColumns)}
            >
              Add source and confidence columns
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Button.Group>
    </>
  );
}
