import { EmptyState } from '../../components/EmptyState.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatPercent, getRecordName } from '../../format.ts';
import { openDetail } from '../../state/dialogs.ts';
import explore from '../explore.module.css';
import { formatFrequencyRatio } from './WordLists.tsx';
import classes from './words.module.css';
import { PatchCrop, type WordProps } from './WordTile.tsx';

const MAX_NAMED_GROUPS = 4;

export function WordPatches({ vocabulary, selectedWord: word }: WordProps) {
  const { dataset, records, names, discriminative } = vocabulary;
  const { frequency, patches } = vocabulary.words[word];
  const groupTexts = discriminative
    .flatMap((entries, group) =>
      entries.flatMap((entry) => (entry.word === word ? { ...entry, name: names[group] } : [])),
    )
    .sort((a, b) => b.inside - a.inside)
    .slice(0, MAX_NAMED_GROUPS)
    .map((entry) => `${entry.name} (${formatFrequencyRatio(entry)})`);
  const help = `${formatPercent(frequency, 1)} of the patches. ${groupTexts.length > 0 ? `It points to ${groupTexts.join(', ')}. ` : ''}The most typical come first, outlined in their surroundings.`;
  const order = patches.map(({ imageIndex }) => imageIndex);
  return (
    <Panel fill title={`Word ${word + 1}`} help={patches.length > 0 && help}>
      {patches.length === 0 ? (
        <EmptyState title="A rare word">None of the sampled images has it. Pick another word.</EmptyState>
      ) : (
        <div key={word} className={explore.scroller}>
          <div className={classes.patches}>
            {patches.map((patch, position) => (
              <button
                key={patch.imageIndex}
                title={`Open ${getRecordName(records[patch.imageIndex])}`}
                onClick={() => openDetail({ dataset, records, order }, position)}
              >
                <PatchCrop {...{ vocabulary, patch }} outlined />
              </button>
            ))}
          </div>
        </div>
      )}
    </Panel>
  );
}
