import { Menu, NativeSelect } from '@mantine/core';
import { IconStack2 } from '@tabler/icons-react';
import { type ReactNode, useMemo, useState } from 'react';
import { getPrecision, type RankedRelevance } from '../../evaluate/ranking.ts';
import { IconButton } from '../components/IconButton.tsx';
import { formatInteger } from '../format.ts';
import { ChartFrame, toPercentCell } from './ChartFrame.tsx';
import { STROKES } from './line-chart.ts';
import { renderLineChartFile } from './LinePlot.tsx';
import { createPrecisionPlot, createPrecisionRecallPlot, type NamedRanking } from './precision-charts.ts';
import { PrecisionLines } from './PrecisionLines.tsx';

const DEPTHS = [20, 50, 200, 1000, 5000];
const DEFAULT_DEPTH = 200;
const BY_RECALL = 'recall';
const PLOT_HEIGHT = 220;

/** The terms or classes whose curves can join the chart. */
interface OtherRankings {
  readonly names: readonly string[];
  /** Called only for those that are ticked. */
  readonly getRelevance: (name: string) => RankedRelevance;
}

interface Props {
  subject: string;
  /** The displayed ranking, then any that it is compared with. */
  rankings: readonly NamedRanking[];
  others?: OtherRankings;
  /** Called with the rank under the pointer, from 0. */
  onHighlight?: (rank: number | undefined) => void;
  actions?: ReactNode;
  /** Which annotations the curve is computed from. */
  footer?: ReactNode;
}

/** Until a depth is chosen, the curve widens as the annotations reach further. */
function selectDepth({ relevance }: NamedRanking): number {
  const isAnnotated = (isRelevant?: boolean) => isRelevant !== undefined;
  const lastRank = Math.max(
    relevance.findIndex(isAnnotated),
    relevance.slice(0, DEFAULT_DEPTH).findLastIndex(isAnnotated),
  );
  return DEPTHS.find((ranks) => lastRank >= 0 && ranks > lastRank) ?? DEFAULT_DEPTH;
}

export function PrecisionChart({ subject, rankings, others, onHighlight, actions, footer }: Props) {
  const [selectedView, setSelectedView] = useState<string>();
  const [addedNames, setAddedNames] = useState<string[]>([]);
  const view = selectedView ?? `${selectDepth(rankings[0])}`;
  const isByRecall = view === BY_RECALL;
  const otherNames = useMemo(() => others?.names.filter((name) => name !== subject) ?? [], [others, subject]);
  const plot = useMemo(() => {
    const names = otherNames.filter((name) => addedNames.includes(name));
    const added = others ? names.map((name) => ({ name, relevance: others.getRelevance(name) })) : [];
    // "Retrained" alone would not say which of several terms it is.
    const qualify = (ranking: NamedRanking) => ({ ...ranking, name: `${subject}, ${ranking.name.toLowerCase()}` });
    const all = [...(added.length > 0 && rankings.length > 1 ? rankings.map(qualify) : rankings), ...added];
    const subjects = [subject, ...names].join(', ');
    return isByRecall
      ? createPrecisionRecallPlot(`Precision and recall for ${subjects}`, all)
      : createPrecisionPlot(`Precision for ${subjects}`, all, Number(view));
  }, [subject, rankings, others, otherNames, addedNames, isByRecall, view]);

  const getTable = () => [
    ['Ranking', 'k', 'Right', 'Judged', 'Precision (%)', ...(isByRecall ? ['Recall (%)'] : [])],
    ...plot.curves.flatMap(({ name, points }) =>
      points.map((point) => [
        ...[name, point.k, point.relevantCount, point.annotatedCount, toPercentCell(getPrecision(point))],
        ...(isByRecall ? [toPercentCell(point.x)] : []),
      ]),
    ),
  ];
  const tools = (
    <>
      {actions}
      <NativeSelect
        size="xs"
        aria-label="Ranks shown"
        value={view}
        data={[
          ...DEPTHS.map((ranks) => ({ value: `${ranks}`, label: `Top ${formatInteger(ranks)}` })),
          { value: BY_RECALL, label: 'By recall' },
        ]}
        onChange={({ currentTarget }) => setSelectedView(currentTarget.value)}
      />
      {otherNames.length > 0 && (
        <Menu position="bottom-end">
          <Menu.Target>
            <IconButton label="Add curves" icon={IconStack2} />
          </Menu.Target>
          <Menu.Dropdown mah={320} style={{ overflowY: 'auto' }}>
            <Menu.CheckboxGroup value={addedNames} onChange={setAddedNames}>
              {otherNames.map((name) => (
                <Menu.CheckboxItem
                  key={name}
                  value={name}
                  disabled={plot.series.length >= STROKES.length && !addedNames.includes(name)}
                >
                  {name}
                </Menu.CheckboxItem>
              ))}
            </Menu.CheckboxGroup>
          </Menu.Dropdown>
        </Menu>
      )}
    </>
  );
  return (
    <ChartFrame
      title={plot.title}
      help={
        isByRecall
          ? 'The precision at each share of the right images found, among those judged.'
          : 'Precision@k: of the judged images among the first k, the share that are right.'
      }
      {...{ getTable, footer }}
      renderFile={() => renderLineChartFile(plot)}
      actions={tools}
    >
      <PrecisionLines plot={plot} plotHeight={PLOT_HEIGHT} onHighlight={onHighlight} />
    </ChartFrame>
  );
}
