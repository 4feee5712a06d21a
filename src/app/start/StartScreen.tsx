import { Group, Text } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconFolderOpen, IconLock } from '@tabler/icons-react';
import { useEffect } from 'react';
import { Fatal } from '../components/Fatal.tsx';
import { FilePicker } from '../components/FilePicker.tsx';
import { StartModelBanner } from '../pretrained/ModelBanner.tsx';
import { SavedProjects } from '../projects/SavedProjects.tsx';
import { Logo } from '../shell/Logo.tsx';
import { ThemeSwitch } from '../shell/ThemeSwitch.tsx';
import { dispatch, useIsImporting, useWorkspace, workspace } from '../store.ts';
import { openInput, usePageDrop } from './file-drop.ts';
import { ImportProgress } from './ImportProgress.tsx';
import { Layouts } from './Layouts.tsx';
import { PhotoFan } from './PhotoFan.tsx';
import { SampleOffer } from './SampleOffer.tsx';
import classes from './start.module.css';

export function StartScreen() {
  const isImporting = useIsImporting();
  const error = useWorkspace((state) => state.importError);
  const isDragging = usePageDrop(openInput);
  const onFiles = (files: File[]) => dispatch(openInput(files));
  useDocumentTitle('Sightwords');
  // After the first paint, and again after a failure, because each import uses up its worker.
  useEffect(() => workspace.warmUp(), [error]);
  return (
    <div className={classes.page}>
      <header>
        <Logo />
        <ThemeSwitch />
      </header>
      <main>
        <h1>
          Teach your browser to sort and tag <mark>your pictures</mark> from the words that come with them.
        </h1>
        {error && (
          <Fatal title="These files could not be opened" onClose={() => workspace.cancelImport()}>
            {error}
          </Fatal>
        )}
        <StartModelBanner />
        <div className={classes.drop} data-dragging={isDragging || undefined}>
          <PhotoFan />
          <div>
            <Text fz={19} fw={650} lts="-0.015em">
              {isDragging ? 'Let go to open' : 'Drop a folder of images here'}
            </Text>
            <Text size="sm" c="dimmed">
              Several folders, loose files, a ZIP or a .tar.gz will do too.
            </Text>
          </div>
          <div className={classes.choices}>
            <ImportProgress />
            <Group gap="xs" justify="center" display={isImporting ? 'none' : undefined}>
              <FilePicker
                directory
                label="Choose folder"
                size="md"
                leftSection={<IconFolderOpen size={19} aria-hidden />}
                onFiles={onFiles}
              />
              <FilePicker multiple label="Choose files" size="md" variant="default" onFiles={onFiles} />
            </Group>
          </div>
          <Group gap={6} c="dimmed" fz="sm">
            <IconLock size={15} aria-hidden />
            Your files never leave this browser
          </Group>
        </div>
        <SampleOffer />
        <SavedProjects />
        <Layouts />
      </main>
    </div>
  );
}
