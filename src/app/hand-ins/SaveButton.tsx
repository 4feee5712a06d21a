import { Button, type ButtonProps } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import type { ExportedFile } from '../../workspace/exports.ts';
import type { TaskFunction } from '../../workspace/tasks.ts';
import { saveFile } from '../save-file.ts';
import { dispatch, useIsBusy, workspace } from '../store.ts';

/** Creates a file as the project's task, with progress and Cancel, and saves it. */
function saveExport(createFile: TaskFunction<ExportedFile>): void {
  dispatch(
    workspace.runTask(async (options) => {
      const { name, blob } = await createFile(options);
      options.signal.throwIfAborted();
      saveFile(name, blob);
    }),
  );
}

export function SaveButton({
  createFile,
  disabled,
  ...props
}: ButtonProps & { createFile: TaskFunction<ExportedFile> }) {
  return (
    <Button
      size="xs"
      leftSection={<IconDownload size={15} aria-hidden />}
      disabled={useIsBusy() || disabled}
      onClick={() => saveExport(createFile)}
      {...props}
    />
  );
}
