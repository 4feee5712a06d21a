import { Menu } from '@mantine/core';
import { IconBox, IconDeviceFloppy, IconFileImport } from '@tabler/icons-react';
import { useProject } from '../store.ts';
import { openProjectFile, SAVED_FILE_EXTENSIONS, saveModelFile, saveProjectFile } from './project-actions.ts';

/** The menu is gone by the time a file is chosen, so the input cannot be part of it. */
function chooseFile(): void {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    accept: SAVED_FILE_EXTENSIONS.join(),
  });
  input.onchange = () => input.files?.[0] && void openProjectFile(input.files[0]);
  input.click();
}

export function ProjectMenuItems() {
  const hasModel = useProject(({ selectedRunIds }) => selectedRunIds.length > 0);
  return (
    <>
      <Menu.Item leftSection={<IconDeviceFloppy size={16} aria-hidden />} onClick={() => void saveProjectFile()}>
        Save project to a file
      </Menu.Item>
      <Menu.Item
        leftSection={<IconBox size={16} aria-hidden />}
        disabled={!hasModel}
        onClick={() => void saveModelFile()}
      >
        Save model to a file
      </Menu.Item>
      <Menu.Item leftSection={<IconFileImport size={16} aria-hidden />} onClick={chooseFile}>
        Open a project or model file
      </Menu.Item>
    </>
  );
}
