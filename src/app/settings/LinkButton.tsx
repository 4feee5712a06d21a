import { Button, Text, TextInput } from '@mantine/core';
import { IconLink } from '@tabler/icons-react';
import { useState } from 'react';
import { encodeSettings, getLinkedSettings } from '../../workspace/settings/link.ts';
import { formatSettingsLink } from '../state/address.ts';
import { useProject, workspace } from '../store.ts';
import { useAsyncValue } from '../use-async-value.ts';

/** The link is prepared ahead, because Safari lets a page write to the clipboard only during the click. */
export function LinkButton({ disabled }: { disabled: boolean }) {
  const key = useProject(({ editedRecipes, recipeId, dataset }) => [editedRecipes, recipeId, dataset]);
  const { value: link, error } = useAsyncValue(key, async () =>
    formatSettingsLink(await encodeSettings(getLinkedSettings(workspace.getProject()))),
  );
  const [result, setResult] = useState<{ link?: string; isCopied: boolean }>();
  const currentResult = !disabled && result?.link === link ? result : undefined;

  async function copyLink() {
    try {
      if (link) await navigator.clipboard.writeText(link);
      setResult({ link, isCopied: link !== undefined });
    } catch {
      // Over plain HTTP there is no clipboard, so the user copies from the field.
      setResult({ link, isCopied: false });
    }
  }
  const status = currentResult?.isCopied
    ? 'Copied. The link holds every setting, and none of your files.'
    : (error ?? 'Copy the link from this field.');
  return (
    <>
      <Button
        size="xs"
        variant="light"
        leftSection={<IconLink size={15} aria-hidden />}
        disabled={disabled || (!link && !error)}
        onClick={() => void copyLink()}
      >
        Copy a link to these settings
      </Button>
      {currentResult && (
        <Text role="status" size="xs" c="dimmed">
          {status}
        </Text>
      )}
      {currentResult && link && (
        <TextInput
          readOnly
          size="xs"
          aria-label="Link to these settings"
          value={link}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
      )}
    </>
  );
}
