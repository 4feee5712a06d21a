import { PRESETS } from '../../../pipeline/presets.ts';
import { isJobRun } from '../../../pipeline/run.ts';
import type { ReportText, Sweep } from '../../../storage/project.ts';
import { getCategoryMetrics } from '../../../workspace/metrics/categories.ts';
import { parseRecipeId } from '../../../workspace/recipes.ts';
import { MAX_DETAILED_OUTPUTS, type ReportData } from '../../../workspace/reports/reports.ts';
import { LineChartSvg } from '../../charts/LinePlot.tsx';
import { formatInteger } from '../../format.ts';
import { createSweepChart } from '../../sweep/sweep-chart.ts';
import { renderHtmlPage } from '../html-page.tsx';
import { ImageGrid, RankCaption } from '../ImageGrid.tsx';
import { CategoryResults } from './CategoryResults.tsx';
import { AllSettings, Method } from './Method.tsx';
import { ManualChanges, Provenance } from './Provenance.tsx';
import { Curves, TermTable } from './RankingResults.tsx';
import { Tunings } from './Tunings.tsx';

export interface ReportContent extends ReportData {
  /** Data URLs by image path. */
  readonly imageUrls: ReadonlyMap<string, string>;
}

function renderExamples({ run, rankings, exampleCount, mistakes, imageUrls }: ReportContent) {
  const { records, model, result } = run;
  const describeMistake = (row: number) =>
    result.job === 'categories' &&
    `${records[row].label}, taken for ${model.outputs[result.variants[0].predicted[row]]}`;
  const rankedSections = rankings.slice(0, MAX_DETAILED_OUTPUTS).map((ranking) => ({
    title: `Best for ${ranking.name}`,
    rows: ranking.order.slice(0, exampleCount),
    renderCaption: (_: number, position: number) => <RankCaption {...{ run, ranking, position }} />,
  }));
  return [{ title: 'The surest mistakes', rows: mistakes, renderCaption: describeMistake }, ...rankedSections]
    .filter(({ rows }) => rows.length > 0)
    .map(({ title, ...section }) => (
      <div key={title} className="together">
        <h3>{title}</h3>
        <ImageGrid run={run} getImageUrl={(path) => imageUrls.get(path)} {...section} />
      </div>
    ));
}

/** One file that contains its own styles, charts and images. */
export function renderReport(content: ReportContent, { author, observations }: ReportText, sweeps: readonly Sweep[]) {
  const { run, trainingRun, sources, rankings } = content;
  const { recipe, outputs } = run.model;
  const presetId = parseRecipeId(recipe.id);
  const title = `${presetId ? PRESETS[presetId].title : recipe.id}: ${run.dataset.name}`;
  const date = new Date(run.time).toLocaleDateString('en-GB', { dateStyle: 'long' });
  const examples = renderExamples(content);
  return renderHtmlPage(
    title,
    <main className="report" aria-label="Report">
      <h1>{title}</h1>
      <p className="soft">{[author.trim(), date, `Sightwords, recipe ${recipe.id}`].filter(Boolean).join(' · ')}</p>
      <Method run={run} />

      <h2>Results</h2>
      <ManualChanges {...{ run, trainingRun }} />
      {isJobRun(run, 'categories') && <CategoryResults {...getCategoryMetrics(run)} />}
      {isJobRun(run, 'attributes') && <TermTable {...{ run, rankings, sources }} />}
      {outputs.length > MAX_DETAILED_OUTPUTS && (
        <p className="soft">
          Curves, grids and pictures are shown for the first {MAX_DETAILED_OUTPUTS} of {formatInteger(outputs.length)}.
        </p>
      )}
      <Curves rankings={rankings.slice(0, MAX_DETAILED_OUTPUTS)} />
      <Tunings run={trainingRun ?? run} />

      {sweeps.length > 0 && <h2>Sweeps</h2>}
      {sweeps.map((sweep) => (
        <figure key={sweep.path.join()}>
          <LineChartSvg chart={createSweepChart(sweep)} width={680} plotHeight={220} isStandalone />
        </figure>
      ))}

      <div className={observations.trim() ? undefined : 'together'}>
        <h2>Observations</h2>
        <div className="observations">{observations.trim()}</div>
      </div>
      {examples.length > 0 && <h2>Example images</h2>}
      {examples}
      <Provenance {...{ run, trainingRun }} />
      <AllSettings run={run} />
    </main>,
  );
}
