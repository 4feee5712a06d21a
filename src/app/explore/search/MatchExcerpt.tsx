import type { Condition } from '../../../pipeline/explore/query.ts';
import type { Tokeniser } from '../../../text/tokeniser.ts';
import { createPhraseMatcher } from '../../../workspace/explore/search.ts';

const EXCERPT_LENGTH = 100;

/** The first match in `text` of a required text condition. */
export function findTextMatch(text: string | undefined, conditions: readonly Condition[], tokeniser: Tokeniser) {
  const phrases = conditions.filter(({ kind, negated }) => (kind === 'text' || kind === 'meaning') && !negated);
  return phrases.map(({ name }) => createPhraseMatcher(name, tokeniser)(text)).find(Boolean);
}

interface Props {
  text?: string;
  conditions: readonly Condition[];
  tokeniser: Tokeniser;
  /** The most characters that are shown before the match. */
  contextLength: number;
}

/** The part of `text` around the word that was searched for, or else its start. */
export function MatchExcerpt({ text = '', conditions, tokeniser, contextLength }: Props) {
  const match = findTextMatch(text, conditions, tokeniser);
  if (!match) return text.slice(0, EXCERPT_LENGTH);
  const start = Math.max(0, match.start - contextLength);
  const { end } = match;
  const before = text.slice(start, match.start);
  return (
    <>
      {start > 0 ? `…${before.replace(/^\S*\s/, '')}` : before}
      <mark>{text.slice(match.start, end)}</mark>
      {text.slice(end, end + EXCERPT_LENGTH)}
      {end + EXCERPT_LENGTH < text.length && '…'}
    </>
  );
}
