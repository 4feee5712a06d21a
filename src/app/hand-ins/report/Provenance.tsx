import { getProvenance, type ReportData } from '../../../workspace/reports/reports.ts';
import { formatCount } from '../../format.ts';
import { Table } from './Table.tsx';

/** What the user changed by hand before the run. It heads the results, since it bears on every figure. */
export function ManualChanges({ run, trainingRun }: Pick<ReportData, 'run' | 'trainingRun'>) {
  const { trainedAnnotationCount, editedTrainingLabelCount } = getProvenance(trainingRun ?? run);
  const { editedTestLabelCount, excludedRecordCount } = getProvenance(run);
  const sentences = [
    trainedAnnotationCount > 0 &&
      `The model was trained on ${formatCount(trainedAnnotationCount, 'mark')} made by hand.`,
    editedTrainingLabelCount > 0 &&
      `It was trained with ${formatCount(editedTrainingLabelCount, 'label')} added, changed or removed by hand.`,
    editedTestLabelCount > 0 &&
      `The figures are scored with ${formatCount(editedTestLabelCount, 'test label')} changed or removed by hand.`,
    excludedRecordCount && `${formatCount(excludedRecordCount, 'record was', 'records were')} excluded by hand.`,
  ].filter(Boolean);
  if (sentences.length === 0) return null;
  return (
    <p>
      <strong>{sentences.join(' ')}</strong>
    </p>
  );
}

export function Provenance({ run, trainingRun }: Pick<ReportData, 'run' | 'trainingRun'>) {
  const { recipeHash, dataHash = 'not recorded' } = getProvenance(run);
  const trainingRows = [['Training folder', trainingRun?.dataset.name ?? 'not recorded in the model']];
  if (run.applied) trainingRows.push(['Scored folder', run.dataset.name]);
  if (run.applied && trainingRun?.dataHash) trainingRows.push(['Training data hash', trainingRun.dataHash]);
  return (
    <div className="together">
      <h2>The experiment</h2>
      <Table rows={[...trainingRows, ['Data hash', dataHash], ['Recipe hash', recipeHash]]} />
      <p className="soft">Two reports with the same hashes rest on the same data and the same settings.</p>
    </div>
  );
}
