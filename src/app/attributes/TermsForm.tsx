import { Button, Group, Stack, TagsInput, Text } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import type { Recipe } from '../../pipeline/recipe.ts';
import type { DiscoveredTerm } from '../../pipeline/run.ts';
import { withTerms } from '../../workspace/recipes.ts';
import { formatCount, formatPercent } from '../format.ts';
import { dispatch, useIsBusy, workspace } from '../store.ts';

interface Props {
  recipe: Recipe;
  initialTerms: readonly string[];
  discovered?: readonly DiscoveredTerm[];
  onLearn?: () => void;
}

const MAX_SUGGESTIONS = 12;

/** Terms can be typed, or picked from the words that the images predict best. */
export function TermsForm({ recipe, initialTerms, discovered = [], onLearn }: Props) {
  const [terms, setTerms] = useState([...initialTerms]);
  const [input, setInput] = useState('');
  const suggestions = discovered.filter(({ term }) => !terms.includes(term)).slice(0, MAX_SUGGESTIONS);
  const requestedTerms = [...terms, ...(input.trim() ? [input] : [])];
  function learnTerms() {
    dispatch(workspace.runRecipe(withTerms(recipe, requestedTerms)));
    onLearn?.();
  }
  return (
    <Stack gap="xs" ta="left">
      <Group gap="xs" align="flex-start">
        <TagsInput
          flex="1 1 260px"
          aria-label="Terms"
          placeholder="Add a word or phrase"
          value={terms}
          onChange={setTerms}
          searchValue={input}
          onSearchChange={setInput}
          acceptValueOnBlur={false}
          clearable
          clearButtonProps={{ 'aria-label': 'Clear the terms', 'aria-hidden': false, tabIndex: 0 }}
        />
        <Button disabled={useIsBusy()} onClick={learnTerms}>
          {requestedTerms.length > 0 ? 'Learn these terms' : 'Find terms for me'}
        </Button>
      </Group>
      {suggestions.length > 0 && (
        <Group gap={6} role="group" aria-label="Discovered terms">
          <Text size="xs" c="dimmed">
            Other words that show in the pictures:
          </Text>
          {suggestions.map(({ term, count, visibility }) => (
            <Button
              key={term}
              size="compact-xs"
              variant="default"
              radius="xl"
              fw={500}
              leftSection={<IconPlus size={12} aria-hidden />}
              title={`In ${formatCount(count, 'description')}. Visibility ${formatPercent(visibility)}, where 0 is chance.`}
              onClick={() => setTerms([...terms, term])}
            >
              {term}
            </Button>
          ))}
        </Group>
      )}
    </Stack>
  );
}
