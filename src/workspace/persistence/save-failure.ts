// What failed writes did and did not store, and the sentences that report it.
import { sumBy } from 'es-toolkit';
import { formatCount } from '../../dataset/limits.ts';
import type { StorageErrorCause } from '../../storage/database.ts';
import {
  CURRENT_REVISION,
  type Documents,
  getDatasets,
  isSameDocument,
  RUN_PREFIX,
  STATE_KEYS,
  STATE_PREFIX,
} from '../../storage/documents.ts';
import type { SaveFailure } from '../../storage/project-storage.ts';
import type { Project, ProjectState } from '../../storage/project.ts';

const CAUSES: Record<StorageErrorCause, string> = {
  quota: 'The browser had no room left.',
  'upgrade-blocked': 'A tab with an older version of Sightwords was in the way.',
  unavailable: 'Storage was blocked, as it can be in a private window or over plain HTTP.',
};

/** Compares `project` with its `stored` documents. Returns `undefined` if nothing would be lost. */
export function findSaveFailure(
  project: Project,
  stored: Documents,
  unstoredImageCount: number,
  cause: StorageErrorCause,
): SaveFailure | undefined {
  const isStored = (key: keyof ProjectState) => isSameDocument(stored.get(STATE_PREFIX + key), project[key]);
  const storedRunCount = project.runs.filter(({ id }) => stored.has(RUN_PREFIX + id)).length;
  const failure = {
    cause,
    projectName: project.dataset.name,
    isListed: stored.size > 0,
    isDatasetStored: stored.get(CURRENT_REVISION) === project.dataset.revision,
    areAnnotationsStored: project.annotations.size > 0 ? isStored('annotations') : undefined,
    areSettingsStored: STATE_KEYS.filter((key) => key !== 'annotations').every(isStored),
    storedRunCount,
    unstoredRunCount: project.runs.length - storedRunCount,
    storedImageCount: sumBy(getDatasets(project), ({ images }) => images.length) - unstoredImageCount,
    unstoredImageCount,
  };
  return listParts(failure, false).length > 0 ? failure : undefined;
}

/** Names the parts that were stored, or those that were not. */
function listParts(failure: SaveFailure, isStored: boolean): string[] {
  const runCount = isStored ? failure.storedRunCount : failure.unstoredRunCount;
  const imageCount = isStored ? failure.storedImageCount : failure.unstoredImageCount;
  // An earlier state of a listed project is still stored.
  const qualifier = failure.isListed && !isStored ? 'the latest changes to ' : '';
  const parts = [
    runCount > 0 && formatCount(runCount, 'run'),
    imageCount > 0 && formatCount(imageCount, 'image'),
    failure.areAnnotationsStored === isStored && `${qualifier}your marks and labels`,
    failure.isDatasetStored === isStored && `${qualifier}the data set's text and tables`,
    failure.areSettingsStored === isStored && `${qualifier}the settings`,
  ];
  return parts.filter((part) => part !== false);
}

/** The cause, then what was not stored, then what was, one line each. */
export function describeSaveFailure(failure: SaveFailure): string {
  const [unstored, stored] = [false, true].map((isStored) => listParts(failure, isStored).join('; ') || 'nothing');
  return `${CAUSES[failure.cause]}\nNot stored: ${unstored}.\nStored: ${stored}.`;
}
