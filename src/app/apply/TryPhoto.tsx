import { Button, Stack, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { IconPhotoUp } from '@tabler/icons-react';
import { useState } from 'react';
import { Dialog } from '../components/Dialog.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { FilePicker } from '../components/FilePicker.tsx';
import classes from '../detail/detail.module.css';
import { FillSection } from '../detail/FillSection.tsx';
import { ScoreBars } from '../detail/ScoreBars.tsx';
import { Section } from '../detail/Section.tsx';
import { Thumbnail } from '../images/Thumbnail.tsx';
import { useIsBusy, workspace } from '../store.ts';
import { useAsyncValue } from '../use-async-value.ts';

export function TryPhoto() {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button
        size="xs"
        variant="default"
        disabled={useIsBusy()}
        leftSection={<IconPhotoUp size={15} aria-hidden />}
        onClick={() => setIsOpen(true)}
      >
        Try a photo
      </Button>
      {isOpen && <PhotoDialog onClose={() => setIsOpen(false)} />}
    </>
  );
}

function PhotoDialog({ onClose }: { onClose: () => void }) {
  const [file, setFile] = useState<File>();
  const { value: photo, error } = useAsyncValue(file && [file], () => workspace.scorePhoto(file!));
  // In the capture phase, before the page takes the drop for a new dataset.
  useWindowEvent(
    'drop',
    (event) => {
      event.preventDefault();
      setFile(event.dataTransfer?.files[0] ?? file);
    },
    true,
  );

  const picker = (
    <FilePicker label="Choose a photo" variant={photo ? 'default' : 'filled'} onFiles={([chosen]) => setFile(chosen)} />
  );
  return (
    <Dialog title="Try a photo" size={photo ? 860 : 520} onClose={onClose}>
      {photo ? (
        <div className={classes.detail}>
          <div className={classes.image}>
            <Thumbnail files={photo.dataset.files} path={photo.dataset.images[0]} alt="Your photo" size={1200} />
          </div>
          <Stack className={classes.facts}>
            {photo.runs.map(({ model, result }) =>
              result.job === 'fill' ? (
                <FillSection key={result.job} result={result} recordIndex={0} />
              ) : (
                result.job !== 'similar' && (
                  <Section
                    key={result.job}
                    title={result.job === 'categories' ? 'Category' : 'Attributes'}
                    note="From the picture alone"
                  >
                    <ScoreBars names={model.outputs} result={result} row={0} />
                  </Section>
                )
              ),
            )}
            {picker}
          </Stack>
        </div>
      ) : (
        <EmptyState title="Drop a photo here" actions={picker}>
          <Text inherit role="status">
            {error ??
              (file
                ? `Looking at ${file.name}…`
                : 'See what the trained model makes of it. Your results stay as they are.')}
          </Text>
        </EmptyState>
      )}
    </Dialog>
  );
}
