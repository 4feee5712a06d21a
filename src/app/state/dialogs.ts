// The dialogs that are open above the screen. They close with their project.
import { create } from 'zustand';
import type { Dataset } from '../../dataset/dataset.ts';
import type { DataRecord } from '../../dataset/record.ts';

export interface RecordList {
  readonly dataset: Dataset;
  /** The dataset's records, or a run's. */
  readonly records: readonly DataRecord[];
  /** Indices into `records`. */
  readonly order: readonly number[];
  /** The column that labelling writes. By default, the dataset's label column. */
  readonly column?: string;
}

interface Dialogs {
  /** The arrow keys step through the list from `position`. */
  readonly detail?: RecordList & { readonly position: number };
  readonly labelling?: RecordList & { readonly onDone?: () => void };
  readonly excluding?: RecordList & { readonly onDone?: () => void };
  readonly settings?: boolean;
}

export const useDialogs = create<Dialogs>(() => ({}));

export function openDetail({ dataset, records, order }: RecordList, position = 0): void {
  useDialogs.setState({ detail: { dataset, records, order, position } });
}

export function openLabelDialog(list: RecordList, onDone?: () => void): void {
  useDialogs.setState({ labelling: { ...list, onDone } });
}

export function openExcludeDialog(list: RecordList, onDone?: () => void): void {
  useDialogs.setState({ excluding: { ...list, onDone } });
}

export function openSettings(): void {
  useDialogs.setState({ settings: true });
}

export function closeDialog(name: keyof Dialogs): void {
  useDialogs.setState({ [name]: undefined });
}

export function closeDialogs(): void {
  useDialogs.setState({}, true);
}
