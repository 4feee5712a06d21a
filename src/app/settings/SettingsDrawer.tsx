import { Button, Group, SegmentedControl, Stack, Text } from '@mantine/core';
import { isEqual } from 'es-toolkit';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { PRESETS, type RecipeId } from '../../pipeline/presets.ts';
import { getInitialRecipe } from '../../workspace/embedding-recipes.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { getRecipe, planRecipes } from '../../workspace/recipes.ts';
import { getJobSchema, revertInvalidSettings, type Settings, validateRecipe } from '../../workspace/settings/schema.ts';
import { startRun } from '../actions.ts';
import { Dialog } from '../components/Dialog.tsx';
import { StoredModels } from '../pretrained/StoredModels.tsx';
import { showNotification } from '../projects/notifications.ts';
import { closeDialog } from '../state/dialogs.ts';
import { useRoute } from '../state/route.ts';
import { useProject, workspace } from '../store.ts';
import { Fields } from './Field.tsx';
import { LinkButton } from './LinkButton.tsx';
import classes from './settings.module.css';

export function SettingsDrawer() {
  const recipeIds = useProject(planRecipes);
  const screen = useRoute((route) => route.screen);
  const [requestedId, setRequestedId] = useState(recipeIds.find((id) => PRESETS[id].recipe.job === screen));
  const recipeId = recipeIds.find((id) => id === requestedId) ?? recipeIds[0];
  return (
    <Dialog drawer size={480} title="Settings" onClose={() => closeDialog('settings')}>
      {recipeIds.length > 1 && (
        <SegmentedControl
          fullWidth
          size="xs"
          mb="sm"
          aria-label="Recipe to change"
          data={recipeIds.map((value) => ({ value, label: PRESETS[value].title }))}
          value={recipeId}
          onChange={setRequestedId}
        />
      )}
      <RecipeForm key={recipeId} recipeId={recipeId} />
    </Dialog>
  );
}

const DISCARDED_TOPIC = 'discarded setting';

/** Each valid setting is stored at once. An invalid one blocks Run, and is discarded when the form closes. */
function RecipeForm({ recipeId }: { recipeId: RecipeId }) {
  const preset = PRESETS[recipeId];
  const initialRecipe = getInitialRecipe(workspace.getProject(), recipeId);
  const recipe = useProject((project) => getRecipe(project, recipeId));
  const hasQuestion = useProject(({ dataset }) => dataset.question !== undefined);
  // What was typed holds only until the recipe changes in another way, such as by selecting a run.
  const [edit, setEdit] = useState<{ draft: Settings; recipe: Recipe }>();
  const draft = edit && isEqual(edit.recipe, recipe) ? edit.draft : recipe;
  const { error } = validateRecipe(draft);
  // Typing an invalid 5000 passes through a valid 500, which must not stay in use.
  const recipeAtFocus = useRef(recipe);
  const reportDiscarded = useEffectEvent(() => {
    if (error) showNotification(DISCARDED_TOPIC, { title: 'A setting keeps its earlier value', text: error });
  });
  useEffect(() => {
    showNotification(DISCARDED_TOPIC);
    return () => reportDiscarded();
  }, []);

  function changeDraft(next: Settings) {
    const stored = revertInvalidSettings(next, recipeAtFocus.current);
    setEdit({ draft: next, recipe: stored });
    workspace.editRecipe(stored);
  }
  function closeAndRun() {
    closeDialog('settings');
    startRun(recipe.job);
  }

  return (
    <Stack gap="sm" onFocus={() => (recipeAtFocus.current = recipe)}>
      <Text size="sm">
        <strong>{preset.title}.</strong> {preset.summary}
      </Text>
      <LinkButton disabled={error !== undefined} />
      <Fields schema={getJobSchema(recipe.job)} value={draft} onChange={(next) => changeDraft(next as Settings)} />
      <StoredModels />
      <Group className={classes.footer} gap="xs" justify="flex-end">
        {error && (
          <Text role="alert" size="xs" c="var(--wrong)" w="100%">
            {error}
          </Text>
        )}
        <Button
          variant="default"
          disabled={isEqual(recipe, initialRecipe) && !error}
          onClick={() => changeDraft(initialRecipe)}
        >
          Reset
        </Button>
        <Button disabled={error !== undefined || hasQuestion} onClick={closeAndRun}>
          Run with these settings
        </Button>
      </Group>
    </Stack>
  );
}
