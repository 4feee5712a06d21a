import { Button, Group, Stack, Text, Title, UnstyledButton } from '@mantine/core';
import { IconFileImport, IconTrash } from '@tabler/icons-react';
import prettyBytes from 'pretty-bytes';
import { useEffect, useState } from 'react';
import { useStore } from 'zustand';
import type { SavedProject } from '../../storage/project-storage.ts';
import { FilePicker } from '../components/FilePicker.tsx';
import { TitledIconButton } from '../components/TitledIconButton.tsx';
import { formatCount } from '../format.ts';
import { workspace } from '../store.ts';
import { deleteSavedProject, openProjectFile, openSavedProject, SAVED_FILE_EXTENSIONS } from './project-actions.ts';
import classes from './projects.module.css';

const DATE_FORMAT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

export function SavedProjects() {
  const projects = useStore(workspace.persistence.store, ({ savedProjects }) => savedProjects);
  useEffect(() => {
    const refreshProjects = () => void workspace.persistence.refreshProjects();
    refreshProjects();
    // Another tab may have saved or deleted one.
    addEventListener('focus', refreshProjects);
    return () => removeEventListener('focus', refreshProjects);
  }, []);

  return (
    <Stack component="section" aria-label="Saved projects" gap={6} w="100%">
      <Group justify={projects.length > 0 ? 'space-between' : 'center'}>
        {projects.length > 0 && (
          <Title order={2} fz="sm">
            Saved in this browser
          </Title>
        )}
        <FilePicker
          label="Open a project or model file"
          accept={SAVED_FILE_EXTENSIONS.join()}
          variant="subtle"
          size="compact-sm"
          leftSection={<IconFileImport size={16} aria-hidden />}
          onFiles={([file]) => void openProjectFile(file)}
        />
      </Group>
      {projects.length > 0 && (
        <ul className={classes.list}>
          {projects.map((project) => (
            <ProjectRow key={project.id} project={project} />
          ))}
        </ul>
      )}
    </Stack>
  );
}

function ProjectRow({ project }: { project: SavedProject }) {
  const { id, name, imageCount, runCount, bytes, savedAt } = project;
  const [isConfirming, setConfirming] = useState(false);
  const details = [
    formatCount(imageCount, 'image'),
    formatCount(runCount, 'run'),
    prettyBytes(bytes),
    DATE_FORMAT.format(savedAt),
  ];
  return (
    <li className={classes.project}>
      <UnstyledButton className={classes.open} onClick={() => void openSavedProject(id)}>
        <Text span display="block" size="sm" fw={600} truncate>
          {name}
        </Text>
        <Text span display="block" size="xs" c="dimmed">
          {isConfirming
            ? 'Delete its marks, runs and image copies? Your own files are not touched.'
            : details.join(' · ')}
        </Text>
      </UnstyledButton>
      {isConfirming ? (
        <>
          <Button
            size="xs"
            variant="default"
            c="var(--wrong)"
            onClick={() => (setConfirming(false), void deleteSavedProject(id))}
          >
            Delete
          </Button>
          <Button size="xs" variant="default" autoFocus onClick={() => setConfirming(false)}>
            Keep
          </Button>
        </>
      ) : (
        <TitledIconButton label={`Delete ${name}`} icon={IconTrash} onClick={() => setConfirming(true)} />
      )}
    </li>
  );
}
