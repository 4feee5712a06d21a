// Files that are dropped on the page, or chosen in a file input.
import { useWindowEvent } from '@mantine/hooks';
import pMap from 'p-map';
import { useState } from 'react';
import type { TaskOptions } from '../../pipeline/run.ts';
import { type FileInput, UnreadableFile } from '../../workspace/importing.ts';
import { saveDroppedHandles } from '../projects/directory-handles.ts';
import { isSavedFile, openProjectFile } from '../projects/project-actions.ts';
import { LINK_REQUEST } from '../state/address.ts';
import { dispatch, workspace } from '../store.ts';

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files') ?? false;
const isDirectory = (entry: FileSystemEntry | null): entry is FileSystemDirectoryEntry => entry?.isDirectory === true;

/**
 * Handles a drop anywhere on the page: opens a project or model file, and passes other files to `importInput`.
 * Returns whether files are being dragged over the page.
 */
export function usePageDrop(importInput: (input: FileInput) => Promise<void>): boolean {
  // Moving from one element to the next fires an enter and then a leave.
  const [depth, setDepth] = useState(0);
  useWindowEvent('dragenter', (event) => hasFiles(event) && setDepth((current) => current + 1));
  useWindowEvent('dragleave', (event) => hasFiles(event) && setDepth((current) => Math.max(0, current - 1)));
  useWindowEvent('dragover', (event) => hasFiles(event) && event.preventDefault());
  useWindowEvent('drop', (event) => {
    setDepth(0);
    if (!event.dataTransfer || !hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    const input = readDrop(event.dataTransfer);
    const savedFile = findSavedFile(input);
    const importing = savedFile ? openProjectFile(savedFile) : importInput(input);
    if (!savedFile) saveDroppedHandles(event.dataTransfer, importing);
    dispatch(importing);
  });
  return depth > 0;
}

/** Must be called during the drop event. Directories can be listed later. */
function readDrop({ items }: DataTransfer): FileInput {
  const dropped = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files = dropped.flatMap(({ entry, file }) => (isDirectory(entry) ? [] : (file ?? [])));
  const directories = dropped.map(({ entry }) => entry).filter(isDirectory);
  return directories.length === 0 ? files : (options) => listFiles(directories, files, options);
}

/** file-selector would do this, but it spreads each directory into one call, which overflows the stack. */
async function listFiles(
  directories: FileSystemDirectoryEntry[],
  files: File[],
  { signal, onProgress }: TaskOptions,
): Promise<File[]> {
  const addEntry = async (entry: FileSystemEntry) =>
    isDirectory(entry) ? directories.push(entry) : files.push(await openEntry(entry as FileSystemFileEntry));
  for (const directory of directories) {
    const reader = directory.createReader();
    const error = new Error(`The folder ${directory.name} could not be listed. Use “Choose folder” instead.`);
    const readBatch = () =>
      new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, () => reject(error)));
    // A reader returns at most 100 entries a call.
    for (let entries = await readBatch(); entries.length > 0; entries = await readBatch()) {
      await pMap(entries, addEntry, { signal });
      onProgress?.({ stage: 'Listing files', done: files.length, total: 0 });
    }
  }
  return files;
}

/** The file gets the path that a directory input would give it. */
async function openEntry(entry: FileSystemFileEntry): Promise<File> {
  const file = await new Promise<File>((resolve) => entry.file(resolve, () => resolve(new UnreadableFile(entry.name))));
  return Object.defineProperty(file, 'webkitRelativePath', { value: entry.fullPath.slice(1) });
}

/** The only file of `input`, if it is a project file or a model file. */
function findSavedFile(input: FileInput): File | undefined {
  const [file, ...others] = typeof input === 'function' ? [] : input.slice(0, 2);
  return file instanceof File && others.length === 0 && isSavedFile(file) ? file : undefined;
}

/** Opens a project file, a model file, or else a new project. */
export function openInput(input: FileInput): Promise<void> {
  const savedFile = findSavedFile(input);
  return savedFile ? openProjectFile(savedFile) : workspace.openFiles(input, LINK_REQUEST);
}
