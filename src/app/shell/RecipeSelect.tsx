import { Select, Text } from '@mantine/core';
import { PRESETS } from '../../pipeline/presets.ts';
import { parseRecipeId, RECIPE_IDS } from '../../workspace/recipes.ts';
import { useIsBusy, useProject, workspace } from '../store.ts';
import classes from './shell.module.css';

const AUTOMATIC = {
  title: 'Automatic',
  summary:
    'Every job that the data allows: a sheet’s gaps are filled in, labels give Categories, and text gives Attributes.',
};

const listOptions = (isCourse: boolean) =>
  RECIPE_IDS.filter((id) => PRESETS[id].course === isCourse).map((id) => ({ value: id, label: PRESETS[id].title }));

const OPTIONS = [
  { group: 'Recommended', items: [{ value: 'automatic', label: AUTOMATIC.title }, ...listOptions(false)] },
  { group: 'Course recipes', items: listOptions(true) },
];

export function RecipeSelect() {
  const recipeId = useProject((project) => project.recipeId);
  return (
    <Select
      aria-label="Recipe"
      className={classes.recipe}
      leftSection={
        <Text size="xs" c="dimmed" aria-hidden>
          Recipe
        </Text>
      }
      leftSectionWidth={60}
      leftSectionPointerEvents="none"
      data={OPTIONS}
      value={recipeId ?? 'automatic'}
      onChange={(value) => workspace.chooseRecipe(parseRecipeId(value))}
      disabled={useIsBusy()}
      allowDeselect={false}
      withScrollArea={false}
      styles={{ dropdown: { maxHeight: '80vh', maxWidth: 'calc(100vw - 16px)', overflowY: 'auto' } }}
      comboboxProps={{ width: 420, position: 'bottom-start', shadow: 'md', keepMounted: false, withinPortal: false }}
      renderOption={({ option, checked }) => {
        const id = parseRecipeId(option.value);
        return (
          <div>
            <Text size="sm" fw={checked ? 700 : 500}>
              {option.label}{' '}
              {id && (
                <Text span ff="monospace" fz={11} fw={400} ml={4} opacity={0.8}>
                  {id}
                </Text>
              )}
            </Text>
            <Text size="xs" opacity={0.85}>
              {(id ? PRESETS[id] : AUTOMATIC).summary}
            </Text>
          </div>
        );
      }}
    />
  );
}
