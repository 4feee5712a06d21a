import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS } from '../../pretrained/catalogue.ts';
import type { ModelStatus } from '../../workspace/pretrained/library.ts';
import { showNotification } from '../projects/notifications.ts';
import { workspace } from '../store.ts';

const getStorageError = (status: ModelStatus) => ('bytes' in status ? status.storageError : undefined);

/** Says when a model could not be stored, and so runs from memory. */
export function watchModelStorage(): void {
  workspace.pretrained.store.subscribe(({ statuses }, previous) => {
    for (const id of PRETRAINED_MODEL_IDS) {
      const storageError = getStorageError(statuses[id]);
      if (storageError === getStorageError(previous.statuses[id])) continue;
      const cause = storageError === 'quota' ? 'has no storage space left' : 'cannot store it';
      showNotification(
        id,
        storageError && {
          kind: 'warning',
          title: `${PRETRAINED_MODELS[id].title} runs from memory`,
          text: `The browser ${cause}. It works until this tab closes or reloads, and then you must get it again.`,
        },
      );
    }
  });
}
