import { Fragment } from 'react';
import type { Mention } from '../../text/mining.ts';

const ROLE_TITLES = { whole: 'Counted', part: 'About a part', negated: 'Negated', variant: 'About another variant' };
const CONTEXT_LENGTH = 16;
const EXCERPT_LENGTH = 160;

interface Props {
  text: string;
  /** In the order of the text. */
  mentions: readonly Mention[];
  /** Shows only a short part, starting near the first mention. */
  excerpt?: boolean;
}

/** A description with its matched words marked. Those that mining ignored are underlined instead. */
export function Highlighted({ text, mentions, excerpt }: Props) {
  const first = mentions[0]?.start ?? 0;
  const wordStart = text.indexOf(' ', first - CONTEXT_LENGTH) + 1;
  const from = excerpt && first > CONTEXT_LENGTH ? Math.min(wordStart || first, first) : 0;
  const to = excerpt ? from + EXCERPT_LENGTH : text.length;
  const shown: Mention[] = [];
  for (const mention of mentions)
    if (mention.start >= (shown.at(-1)?.end ?? from) && mention.end <= to) shown.push(mention);
  return (
    <>
      {from > 0 && '…'}
      {shown.map(({ start, end, role, term }, index) => (
        <Fragment key={start}>
          {text.slice(shown[index - 1]?.end ?? from, start)}
          <mark data-aside={role !== 'whole' || undefined} title={`${ROLE_TITLES[role]}: ${term}`}>
            {text.slice(start, end)}
          </mark>
        </Fragment>
      ))}
      {text.slice(shown.at(-1)?.end ?? from, to)}
    </>
  );
}
