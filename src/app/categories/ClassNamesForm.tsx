import { Button, Group, TagsInput } from '@mantine/core';
import { useState } from 'react';
import { getRecipe, getTerms, withTerms } from '../../workspace/recipes.ts';
import { dispatch, useIsBusy, workspace } from '../store.ts';

/** Runs the zero-shot recipe on typed class names. If its model is missing, the run asks for it. */
export function ClassNamesForm() {
  const getZeroShotRecipe = () => getRecipe(workspace.getProject(), 'zero-shot');
  const [names, setNames] = useState(() => [...getTerms(getZeroShotRecipe())]);
  const [input, setInput] = useState('');
  const requestedNames = [...names, ...(input.trim() ? [input] : [])];
  return (
    <Group gap="xs" align="flex-start" ta="left" w="100%">
      <TagsInput
        flex="1 1 240px"
        aria-label="Class names"
        placeholder="A class in English, then Enter"
        value={names}
        onChange={setNames}
        searchValue={input}
        onSearchChange={setInput}
        acceptValueOnBlur={false}
      />
      <Button
        variant="light"
        disabled={useIsBusy() || requestedNames.length === 0}
        onClick={() => dispatch(workspace.runRecipe(withTerms(getZeroShotRecipe(), requestedNames)))}
      >
        Sort by these names
      </Button>
    </Group>
  );
}
