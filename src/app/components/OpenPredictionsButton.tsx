import { IconTableImport } from '@tabler/icons-react';
import { FilePicker } from '../components/FilePicker.tsx';
import { dispatch, useIsBusy, workspace } from '../store.ts';

export function OpenPredictionsButton() {
  return (
    <FilePicker
      label="Open predictions"
      title="Open a table of your own model’s predictions as a run"
      accept=".csv,.tsv,.txt,.xlsx,.json,.jsonl"
      size="xs"
      variant="default"
      disabled={useIsBusy()}
      leftSection={<IconTableImport size={15} aria-hidden />}
      onFiles={([file]) => dispatch(workspace.openPredictions(file))}
    />
  );
}
