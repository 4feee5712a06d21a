import { useDeferredValue } from 'react';
import type { Dataset } from '../../../dataset/dataset.ts';
import type { Patch, VisualWords } from '../../../pipeline/explore/visual-words.ts';
import type { GroupSample } from '../../../workspace/explore/words.ts';
import { useImageUrl } from '../../images/use-image-url.ts';
import { setParams } from '../../state/route.ts';
import classes from './words.module.css';

export interface SampledVocabulary extends VisualWords, GroupSample {
  readonly dataset: Dataset;
}

export interface WordProps {
  vocabulary: SampledVocabulary;
  selectedWord: number;
}

/** A square crop with a margin, whose gradients also affect the descriptor. If `outlined`, the margin is wider. */
export function PatchCrop({
  vocabulary,
  patch,
  outlined,
}: {
  vocabulary: SampledVocabulary;
  patch: Patch;
  outlined?: boolean;
}) {
  const { url } = useImageUrl(vocabulary.dataset.files, vocabulary.records[patch.imageIndex].images[0], 320);
  const cropScale = outlined ? 2.5 : 1.6;
  const style = { width: `${100 / (patch.side * cropScale)}%`, translate: `${-100 * patch.x}% ${-100 * patch.y}%` };
  return (
    <span className={classes.crop}>
      {url && <img src={url} alt="" style={style} decoding="async" draggable={false} />}
      {url && outlined && <span style={{ inset: `${50 - 50 / cropScale}%` }} />}
    </span>
  );
}

/** A word as a mosaic of its nine most typical patches. */
export function WordTile({ vocabulary, selectedWord, word, value }: WordProps & { word: number; value: string }) {
  // A page holds hundreds of patches. They are deferred, so that the page and the selected word show at once.
  const patches = useDeferredValue(vocabulary.words[word].patches, []);
  return (
    <button className={classes.word} aria-pressed={word === selectedWord} onClick={() => setParams({ word })}>
      <span className={classes.mosaic}>
        {patches.slice(0, 9).map((patch) => (
          <PatchCrop key={patch.imageIndex} {...{ vocabulary, patch }} />
        ))}
      </span>
      <span>
        <b>Word {word + 1}</b> {value}
      </span>
    </button>
  );
}
