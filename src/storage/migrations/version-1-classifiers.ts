// Models are serialised as they are, so each property that was renamed after format version 1 is mapped here.
import type { Classifier } from '../../pipeline/classifiers.ts';

type StoredObject = Readonly<Record<string, unknown>>;

/** A missing property stays missing. */
function renameKeys(object: unknown, newKeys: Readonly<Record<string, string>>): StoredObject {
  return Object.fromEntries(Object.entries(object as object).map(([key, value]) => [newKeys[key] ?? key, value]));
}

function migrateModel(kind: string, model: StoredObject): StoredObject {
  switch (kind) {
    case 'fused-svm':
      return renameKeys(model, { planes: 'hyperplanes', withText: 'fusionWithText', withoutText: 'fusionWithoutText' });
    case 'kernel-ridge':
      return {
        landmarks: renameKeys(model.landmarks, { items: 'features', spreads: 'meanSquaredDistances' }),
        outputModels: (model.terms as unknown[]).map((term) => renameKeys(term, { view: 'featureWeights' })),
      };
    case 'kernel-svm':
      return renameKeys(model, { support: 'supportVectors' });
    case 'naive-bayes':
      return renameKeys(model, { evidence: 'featureLogProbabilities' });
    case 'normal-bayes': {
      const { blend, ...gaussians } = model;
      const shrinkage = renameKeys(blend, { own: 'covarianceWeight', added: 'identityWeight', floor: 'minVariance' });
      return { ...gaussians, shrinkage };
    }
    case 'linear-svm':
    case 'nearest-neighbours':
      return model;
    default:
      throw new Error(`Invalid classifier in format version 1: unknown kind "${kind}".`);
  }
}

/** Converts a classifier of format version 1. It renames properties, and does not validate their values. */
export function migrateClassifier({ kind, model }: { readonly kind: string; readonly model: unknown }): Classifier {
  return { kind, model: migrateModel(kind, model as StoredObject) as unknown } as Classifier;
}
