// Chromium gives a dropped directory a handle that can be stored. With it, missing images come back in one click.
import { workspace } from '../store.ts';

/** Each handle costs a round trip to another process, so a drop of many loose files gets none. */
const MAX_HANDLES = 16;

type DroppedItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> };
type StoredHandle = FileSystemHandle & { requestPermission(): Promise<PermissionState> };

/** Must be called during the drop event. `importing` resolves once the dropped files are in the open project. */
export function saveDroppedHandles({ items }: DataTransfer, importing: Promise<unknown>): void {
  if (!isSecureContext || items.length > MAX_HANDLES) return;
  const requests = Array.from<DroppedItem>(items).map(async (item) => item.getAsFileSystemHandle?.());
  Promise.all([Promise.all(requests), importing])
    .then(([handles]) => handles.filter((handle) => !!handle))
    .then((handles) => (handles.length > 0 ? workspace.persistence.saveHandles(handles) : undefined))
    // Without handles, the user chooses the directory again.
    .catch(() => undefined);
}

/** Must be called from a click. The files have the paths that a drop would give them. */
export async function listHandleFiles(handles: readonly FileSystemHandle[]): Promise<File[]> {
  const files: File[] = [];
  async function addFiles(handle: FileSystemHandle, path: string): Promise<void> {
    if (handle instanceof FileSystemDirectoryHandle) {
      const children = await Array.fromAsync(handle.values());
      await Promise.all(children.map((child) => addFiles(child, `${path}/${child.name}`)));
      return;
    }
    const file = await (handle as FileSystemFileHandle).getFile().catch(() => undefined);
    if (file) files.push(Object.defineProperty(file, 'webkitRelativePath', { value: path }));
  }
  for (const handle of handles) {
    if ((await (handle as StoredHandle).requestPermission()) !== 'granted') {
      throw new Error(`The browser did not allow ${handle.name} to be read.`);
    }
    await addFiles(handle, handle.name).catch((cause: unknown) => {
      throw new Error(`${handle.name} could not be read. It may have been moved or renamed.`, { cause });
    });
  }
  return files;
}
