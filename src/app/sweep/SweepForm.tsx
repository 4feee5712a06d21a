import { Button, NativeSelect, Stack, TextInput } from '@mantine/core';
import { type SyntheticEvent, useState } from 'react';
import type { ScoredRun } from '../../pipeline/run.ts';
import { validateRecipe } from '../../workspace/settings/schema.ts';
import { listSections, type Setting } from '../../workspace/settings/sections.ts';
import { parseSweepValues, suggestSweepValues } from '../../workspace/settings/sweep-values.ts';
import { withSweptValue } from '../../workspace/sweeps.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { Panel } from '../components/Panel.tsx';
import { dispatch, useIsBusy, workspace } from '../store.ts';

const isNumeric = ({ schema }: Setting) => ['number', 'integer'].includes((schema.items ?? schema).type ?? '');
const getKey = ({ path }: Setting) => path.join('.');

export function SweepForm({ run }: { run: ScoredRun }) {
  const { recipe } = run.model;
  const isBusy = useIsBusy();
  const sections = listSections(recipe).map(({ title, settings }) => ({ title, settings: settings.filter(isNumeric) }));
  const candidates = sections.flatMap(({ settings }) => settings);
  const [{ key, input, error }, setForm] = useState<{ key?: string; input?: string; error?: string }>({});
  const setting =
    candidates.find((candidate) => getKey(candidate) === key) ??
    candidates.find(({ path }) => path.at(-1) === 'words') ??
    candidates.find(({ path }) => path[0] === 'learner') ??
    candidates[0];
  const text = input ?? suggestSweepValues(setting.value, setting.schema).join(', ');

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    try {
      const values = parseSweepValues(text);
      for (const value of values) {
        const validation = validateRecipe(withSweptValue(recipe, setting.path, value));
        if (validation.error) throw new Error(`${value} cannot be used. ${validation.error}`);
      }
      dispatch(workspace.runSweep(run, { path: setting.path, title: setting.title, values }));
    } catch (cause) {
      setForm({ key, input, error: getErrorMessage(cause) });
    }
  }

  const groups = sections
    .filter(({ settings }) => settings.length > 0)
    .map(({ title, settings }) => ({
      group: title,
      items: settings.map((each) => ({ value: getKey(each), label: each.title })),
    }));
  return (
    <Panel title="Sweep" help="Runs the recipe once for each value, with every other setting as it is.">
      <Stack component="form" gap="sm" onSubmit={onSubmit}>
        <NativeSelect
          size="xs"
          label="Setting"
          description={setting.schema.description}
          inputWrapperOrder={['label', 'input', 'description']}
          data={groups}
          value={getKey(setting)}
          onChange={({ currentTarget }) => setForm({ key: currentTarget.value })}
        />
        <TextInput
          size="xs"
          label="Values"
          error={error}
          value={text}
          onChange={({ currentTarget }) => setForm({ key, input: currentTarget.value })}
        />
        <Button type="submit" size="xs" disabled={isBusy} style={{ alignSelf: 'flex-start' }}>
          Start the sweep
        </Button>
      </Stack>
    </Panel>
  );
}
